import pLimit from 'p-limit';
import { z } from 'zod';
import { messageOf, Refusal } from '../../core/common/errors';
import { unlisted } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { objectRef } from '../../core/estate/objects';
import type { Assessment, CallContext, Context, Target } from '../../engine/gate/operation';
import { selectFleet, selection } from '../ssh';
import type { InventoryPart } from './part';
import { byProblem, problems, whyNothingWasRead } from './problems';
import { savePart } from './save';
import { type Collector, collectorFor, detectPlatform, sourcesOf } from './sources';

const CONCURRENT_NODES = 64;

export const whichNodes = selection.extend({ node: unlisted(objectRef.optional()) });

/** Collecting counts as a read, because it only reads from nodes, even though it stores the results. */
export async function assessCollection(
  context: Context,
  { node, container, tag, platform, nodes }: z.output<typeof whichNodes>,
): Promise<Assessment> {
  const named = node === undefined ? nodes : [node, ...(nodes ?? [])];
  const selected = await selectFleet(context, { container, tag, platform, nodes: named });
  const targets = selected.map(({ id, name, platform }) => ({ id, name, platform: platform ?? undefined }));
  return { effect: 'read', targets };
}

export const collectionReport = z.object({
  complete: z.int().describe('Nodes from which everything was read'),
  partial: problems.describe('What could not be read from nodes that gave the rest'),
  failed: problems.describe('Nodes that gave nothing. What was known of them is kept'),
  skipped: z
    .array(z.string())
    .describe('Nodes whose platform has no command for it, and that have no SNMP login'),
});

interface Outcome {
  node: string;
  stored: number;
  problems: string[];
}

/** Reads each part from each of the call's targets. A part that cannot be read completely keeps its stored data. */
export async function collect(
  context: CallContext,
  parts: InventoryPart[],
): Promise<z.output<typeof collectionReport>> {
  const { targets = [] } = context.assessment;
  const collector = await collectorFor(context);
  const outcomes = await pLimit(CONCURRENT_NODES).map(targets, (target) =>
    collectNode(collector, target, parts),
  );

  const withData = outcomes.filter(({ stored }) => stored > 0);
  const barren = outcomes.filter(({ stored }) => stored === 0);
  const failed = byProblem(barren);
  // A schedule must not show success night after night while nothing is saved.
  if (withData.length === 0) throw new Refusal('unavailable', whyNothingWasRead(failed));
  return {
    complete: withData.filter(({ problems }) => problems.length === 0).length,
    partial: byProblem(withData),
    failed,
    skipped: barren.filter(({ problems }) => problems.length === 0).map(({ node }) => node),
  };
}

export async function collectNode(
  collector: Collector,
  target: Target,
  parts: InventoryPart[],
): Promise<Outcome> {
  const { context } = collector;
  const { platform, problem } = await detectPlatform(context, target);
  // The login is not needed if SNMP can be read instead.
  if (problem && !collector.withSnmp.has(target.id)) {
    for (const part of parts) await noteProblem(context, target.id, part, [problem]);
    return { node: target.name, stored: 0, problems: [problem] };
  }

  const sources = sourcesOf(collector, { ...target, platform });
  const outcome: Outcome = { node: target.name, stored: 0, problems: [] };
  for (const part of parts) {
    const reasons: string[] = [];
    let stored = false;
    for (const read of sources(part)) {
      try {
        await savePart(context, target.id, part, await read());
        stored = true;
        break;
      } catch (error) {
        context.signal.throwIfAborted();
        reasons.push(shorten(await context.redact(messageOf(error), platform), 300));
      }
    }
    if (stored) outcome.stored++;
    else if (reasons.length > 0) outcome.problems.push(await noteProblem(context, target.id, part, reasons));
  }
  return outcome;
}

async function noteProblem(
  { db }: Context,
  nodeId: number,
  part: InventoryPart,
  reasons: string[],
): Promise<string> {
  const problem = reasons.join('; ');
  await db.run`
    insert into collections (node_id, part, problem) select id, ${part.name}, ${problem} from objects where id = ${nodeId}
    on conflict (node_id, part) do update set attempted_at = now(), problem = excluded.problem`;
  return problem;
}
