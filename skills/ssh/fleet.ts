import pLimit from 'p-limit';
import { z } from 'zod';
import { messageOf, Refusal } from '../../core/common/errors';
import { PLATFORMS } from '../../core/common/platforms';
import { counted } from '../../core/common/text';
import { objectRef, selectNodes } from '../../core/estate/objects';
import {
  type Assessment,
  type CallContext,
  type Context,
  defineFunction,
  Failed,
  type Target,
} from '../../core/gate/operation';
import { assessCommands, command, commandSender } from './commands';
import { type NodeResult, summarise } from './grouping';

const MAX_NODES = 2000;
const CONCURRENT_READS = 64;
/** Bounds the memory of a call to this, times the commands, times the nodes. */
const MAX_BYTES_PER_COMMAND = 256 * 1024;

const input = z.strictObject({
  container: objectRef.optional(),
  tag: z.string().max(255).optional(),
  platform: z.enum(PLATFORMS).optional(),
  nodes: z.array(objectRef).min(1).max(MAX_NODES).optional(),
  commands: z
    .array(command)
    .min(1)
    .max(5)
    .describe('Filter on the device, so that equal nodes give equal output'),
});
type Input = z.output<typeof input>;

export const executeFleetCommand = defineFunction({
  name: 'execute-fleet-command',
  description:
    'Run commands on every node that meets all the given criteria, and get equal outputs grouped. ' +
    'A change is one command and one approval; it goes node by node and stops at the first failure.',
  input,
  right: 'use-assistant',
  remote: true,
  effect: { assess },
  handler(context, { commands }) {
    const { effect, targets = [] } = context.assessment;
    return effect === 'write'
      ? changeInTurn(context, targets, commands.join('\n'))
      : readAll(context, targets, commands);
  },
});

async function assess(
  { db, actor }: Context,
  { commands, nodes: names, ...criteria }: Input,
): Promise<Assessment> {
  const nodes = await selectNodes(db, actor, { ...criteria, names });
  if (nodes.length === 0) throw new Refusal('not-found', 'No node meets these criteria');
  if (nodes.length > MAX_NODES)
    throw new Refusal('too-large', `${nodes.length} nodes meet these criteria; the limit is ${MAX_NODES}`);

  // A node of unknown platform is sent nothing, so that it does not turn a read of all the others into a write.
  const known = nodes.filter(({ platform }) => platform !== null);
  if (known.length === 0)
    throw new Refusal('invalid', `No platform is set for these nodes. ${FIND_PLATFORM}`);
  const assessment = await assessCommands(db, nodes, commands, known);
  if (assessment.effect !== 'write') return assessment;

  if (commands.length > 1)
    throw new Refusal(
      'invalid',
      `A change must be a single command, of several lines if need be. ${assessment.reason}`,
    );
  const unknown = nodes.find(({ platform }) => platform === null);
  if (unknown) throw new Refusal('invalid', `No platform is set for ${unknown.name}. ${FIND_PLATFORM}`);
  return assessment;
}

const FIND_PLATFORM = 'An admin can detect it with `nocturne node check`.';

async function readAll(context: CallContext, targets: Target[], commands: string[]): Promise<string> {
  const send = await commandSender(context, { maxBytes: MAX_BYTES_PER_COMMAND });
  const read = async (target: Target): Promise<NodeResult> => {
    if (!target.platform)
      return { target, status: 'unreached', text: 'Not asked: its platform is not known.' };
    const texts: string[] = [];
    let ok = true;
    try {
      for (const text of commands) {
        const sent = await send(target, text);
        texts.push(commands.length > 1 ? `> ${text}\n${sent.text}` : sent.text);
        ok &&= sent.ok;
      }
    } catch (error) {
      context.signal.throwIfAborted();
      return { target, status: 'unreached', text: messageOf(error) };
    }
    return { target, status: ok ? 'ok' : 'failed', text: texts.join('\n') };
  };

  const results = await pLimit(CONCURRENT_READS).map(targets, read);
  if (results.every(({ status }) => status === 'unreached'))
    throw new Refusal('unavailable', summarise(results));
  return summarise(results);
}

async function changeInTurn(context: CallContext, targets: Target[], text: string): Promise<string | Failed> {
  const send = await commandSender(context, { maxBytes: MAX_BYTES_PER_COMMAND });
  const results: NodeResult[] = [];
  for (const target of targets) {
    try {
      const sent = await send(target, text);
      results.push({ target, status: sent.ok ? 'ok' : 'failed', text: sent.text });
    } catch (error) {
      // With no node changed yet, the gate can try again or ask again as for any other call.
      if (results.length === 0) throw error;
      results.push({ target, status: 'unreached', text: messageOf(error) });
    }
    if (results.at(-1)?.status !== 'ok') {
      const left = targets.slice(results.length).map(({ name }) => name);
      const untouched =
        left.length > 0 ? ` Not sent to ${counted(left.length, 'node')}: ${left.join(', ')}` : '';
      return new Failed(`Stopped at ${target.name}.${untouched}\n\n${summarise(results)}`);
    }
  }
  return summarise(results);
}
