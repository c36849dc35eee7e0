import { setMaxListeners } from 'node:events';
import { messageOf } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { StillRunning } from '../../engine/gate/errors';
import { type Assessment, type CallContext, Failed, type Target } from '../../engine/gate/operation';
import { type NodeResult, summariseResults } from './grouping';
import { commandSender } from './sending';

/** A wave holds at most one node in this many. So a change to fewer than 40 nodes has no waves. */
const NODES_PER_PLACE = 20;
const LARGEST_WAVE = 50;

/** One node first. Each later wave is at most twice as large as the one before it. */
function waveSizes(nodeCount: number, largest: number): number[] {
  const sizes: number[] = [];
  for (let left = nodeCount, size = 1; left > 0; left -= size, size = Math.min(2 * size, largest))
    sizes.push(Math.min(size, left));
  return sizes;
}

/**
 * Gives each target its wave, and tells the approver about it. The targets are in order of name, and are dealt out to the
 * waves like cards. So two that follow each other, such as core-a and core-b, are never changed together.
 */
export function planRollout(assessment: Assessment, oneAtATime = false): Assessment {
  const { targets = [], reason } = assessment;
  if (targets.length <= 1) return assessment;
  const largest = Math.min(Math.floor(targets.length / NODES_PER_PLACE), LARGEST_WAVE);
  const explain = (order: string): string => `${reason} ${order} After a failure, no other node starts.`;
  if (oneAtATime || largest <= 1)
    return { ...assessment, reason: explain('It goes to one node at a time, in order of name.') };

  const sizes = waveSizes(targets.length, largest);
  const waves = Array.from({ length: largest }, (_, round) =>
    sizes.flatMap((size, index) => (round < size ? [index + 1] : [])),
  ).flat();
  return {
    ...assessment,
    targets: targets.map((target, index) => ({ ...target, wave: waves[index] })),
    reason: explain(
      `It goes to ${targets[0]?.name} first, and then in ${sizes.length - 1} waves that grow from 2 to at most ${largest} nodes at once.`,
    ),
  };
}

function wavesOf(targets: Target[]): Target[][] {
  const waves: Target[][] = [];
  for (const [index, target] of targets.entries()) {
    const position = target.wave === undefined ? index : target.wave - 1;
    waves[position] = [...(waves[position] ?? []), target];
  }
  return waves;
}

/** Sends a write to the call's targets in their planned waves. A wave starts when all before it have succeeded. */
export async function rollOut(
  context: CallContext,
  text: string,
  maxBytes: number,
): Promise<string | Failed> {
  const { targets = [] } = context.assessment;
  // Every node of a wave listens for a cancellation.
  setMaxListeners(0, context.signal);
  // Its reason describes the first failure.
  const halt = new AbortController();
  const send = await commandSender(context, { maxBytes, halted: halt.signal });
  const results = new Map<Target, NodeResult>();
  const errors: unknown[] = [];

  async function change(target: Target): Promise<void> {
    try {
      const sent = await send(target, text);
      results.set(target, { target, status: sent.ok ? 'ok' : 'failed', text: sent.text });
      if (!sent.ok)
        halt.abort(new Error(`It failed on ${target.name}, where part of it may have been applied.`));
    } catch (error) {
      errors.push(error);
      // The command was not sent. If it had been, the gate would replace this result with the ledger's summary.
      halt.abort(new Error(`It could not be sent to ${target.name}: ${messageOf(error)}`));
    }
  }

  /** This only reads, so it is done for the next wave while the present one is changed. */
  async function prepare(wave: Target[] = []): Promise<void> {
    if (wave.length <= 1) return;
    for (const feature of context.features) await feature.beforeWrite?.(context, ...wave);
  }

  const waves = wavesOf(targets);
  for (const [index, wave] of waves.entries()) {
    if (halt.signal.aborted) break;
    await Promise.all([...wave.map(change), prepare(waves[index + 1])]);
  }
  // If a job is still running, the next attempt collects it. If no node has been changed yet, the gate can retry or ask
  // again, as for any other call.
  const forGate = results.size === 0 ? errors[0] : errors.find((error) => error instanceof StillRunning);
  if (forGate) throw forGate;

  const inOrder = targets.flatMap((target) => results.get(target) ?? []);
  if (!halt.signal.aborted) return summariseResults(inOrder);
  const done = inOrder.filter(({ status }) => status === 'ok').length;
  const left = targets.filter((target) => !results.has(target)).map(({ name }) => name);
  return new Failed(
    [
      `Stopped with ${done} of ${pluralize(targets.length, 'node')} done. ${messageOf(halt.signal.reason)}`,
      summariseResults(inOrder, { nameAll: true }),
      ...(left.length > 0 ? [`Not sent to ${pluralize(left.length, 'node')}: ${left.join(', ')}`] : []),
    ].join('\n\n'),
  );
}
