import pLimit from 'p-limit';
import { z } from 'zod';
import { messageOf, Refusal } from '../../core/common/errors';
import { unlisted } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { type EstateNode, objectRef, selectNodes } from '../../core/estate/objects';
import { PLATFORMS } from '../../core/platforms';
import {
  type Abridged,
  type Assessment,
  type Context,
  defineFunction,
  type Target,
} from '../../engine/gate/operation';
import { abridge } from './abridge';
import { assessCommands, command, rationale } from './commands';
import { entriesOf, type NodeResult, summariseResults } from './grouping';
import { planRollout, rollOut } from './rollout';
import { commandSender, type Send, timeoutSeconds } from './sending';

const MAX_NODES = 2000;
export const CONCURRENT_READS = 256;
/** Shared out evenly among a call's nodes and commands. */
const MAX_BYTES_PER_CALL = 32 * 1024 * 1024;
const MAX_BYTES_PER_COMMAND = 256 * 1024;
const FIND_PLATFORM = 'An admin can detect it with `nocturne node check`.';

export const selection = z.strictObject({
  container: unlisted(objectRef.optional()),
  tag: z.string().max(255).optional(),
  platform: z.enum(PLATFORMS).optional(),
  nodes: z.array(objectRef).min(1).max(MAX_NODES).optional().describe('Nodes or containers'),
});

const input = selection.extend({
  commands: z.array(command).min(1).max(5),
  rationale,
  timeoutSeconds: timeoutSeconds.optional(),
  oneAtATime: z.boolean().optional().describe('For a change: no waves'),
});
type Input = z.output<typeof input>;

export const executeFleetCommand = defineFunction({
  name: 'execute-fleet-command',
  description:
    'Run commands on every node that meets all the criteria, and see how their outputs differ. ' +
    'A change is one command, and stops at the first node that fails.',
  input,
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'by command',
    assess: async (context, given) => ({ ...(await assess(context, given)), rationale: given.rationale }),
  },
  async handler(context, { commands, timeoutSeconds }) {
    const { effect, targets = [] } = context.assessment;
    const share = Math.floor(MAX_BYTES_PER_CALL / (targets.length * commands.length));
    const maxBytes = Math.min(share, MAX_BYTES_PER_COMMAND);
    if (effect === 'write') return rollOut(context, commands.join('\n'), maxBytes);
    const send = await commandSender(context, { timeoutSeconds, maxBytes });
    return readAll(send, targets, commands, context.signal);
  },
});

export async function selectFleet(
  { db, actor }: Context,
  { nodes: names, container, tag, platform }: z.output<typeof selection>,
): Promise<EstateNode[]> {
  const nodes = await selectNodes(db, actor, { container, tag, platform, names });
  if (nodes.length === 0) throw new Refusal('not-found', 'No node meets these criteria');
  if (nodes.length > MAX_NODES)
    throw new Refusal('too-large', `${nodes.length} nodes meet these criteria; the limit is ${MAX_NODES}`);
  return nodes;
}

async function assess(context: Context, { commands, oneAtATime, ...criteria }: Input): Promise<Assessment> {
  const nodes = await selectFleet(context, criteria);

  // A node of unknown platform is sent nothing, so that it does not turn a read of all the others into a write.
  const known = nodes.filter(({ platform }) => platform !== null);
  if (known.length === 0)
    throw new Refusal('invalid', `No platform is set for these nodes. ${FIND_PLATFORM}`);
  const assessment = await assessCommands(context.db, nodes, commands, known);
  if (assessment.effect !== 'write') return assessment;

  if (commands.length > 1)
    throw new Refusal(
      'invalid',
      `A change must be a single command, of several lines if need be. ${assessment.reason}`,
    );
  const unknown = nodes.find(({ platform }) => platform === null);
  if (unknown) throw new Refusal('invalid', `No platform is set for ${unknown.name}. ${FIND_PLATFORM}`);
  return planRollout(assessment, oneAtATime);
}

async function readAll(
  send: Send,
  targets: Target[],
  commands: string[],
  signal: AbortSignal,
): Promise<string | Abridged> {
  const byNode = await pLimit(CONCURRENT_READS).map(targets, (target) =>
    readNode(send, target, commands, signal),
  );
  const answers = byNode.flat();
  if (answers.every(({ status }) => status === 'unreached'))
    throw new Refusal('unavailable', summariseResults(answers));
  return abridge(
    commands.flatMap((command, index) => [
      ...(commands.length > 1 ? [{ heading: `# ${shorten(command, 200)}` }] : []),
      ...entriesOf(
        byNode.flatMap((results) => results[index] ?? []),
        { command },
      ),
    ]),
  );
}

/** One result for each command, up to the first that gets no answer. */
async function readNode(
  send: Send,
  target: Target,
  commands: string[],
  signal: AbortSignal,
): Promise<NodeResult[]> {
  if (!target.platform)
    return [{ target, status: 'unreached', text: 'Not asked: its platform is not known.' }];
  const results: NodeResult[] = [];
  try {
    for (const command of commands) {
      const { ok, text, exitCode } = await send(target, command);
      results.push({ target, text, status: ok ? 'ok' : exitCode === undefined ? 'failed' : 'nonzero' });
    }
  } catch (error) {
    signal.throwIfAborted();
    const rest = results.length < commands.length - 1 ? '\nThe commands after this one were not sent.' : '';
    results.push({ target, status: 'unreached', text: messageOf(error) + rest });
  }
  return results;
}
