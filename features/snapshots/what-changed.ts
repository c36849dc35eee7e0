import { z } from 'zod';
import { dateOf, moment } from '../../core/common/moment';
import { id, timestamp, unlisted } from '../../core/common/schemas';
import { pluralize } from '../../core/common/text';
import {
  type EstateNode,
  findObject,
  type ObjectRef,
  objectRef,
  ROOT_ID,
  selectNodes,
} from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { pageRequest } from '../../core/store/page';
import { type CallContext, defineFunction } from '../../engine/gate/operation';
import { describeChange } from './describe';
import { findChanges } from './history';
import { refreshSnapshots } from './refresh';

const MAX_REFRESHED = 100;
const REFRESH_MS = 10_000;
const MAX_GAPS = 20;

const input = pageRequest.extend({
  nodes: z.array(objectRef).min(1).max(2000).optional().describe('Nodes or containers. All by default'),
  since: moment.optional().describe('By default, since the nodes were last healthy'),
  until: moment.optional(),
  nature: z
    .enum(['setting', 'state'])
    .optional()
    .describe('A setting is a likely cause, and a state an effect'),
  refresh: unlisted(
    z.boolean().default(true).describe(`Take snapshots first, of up to ${MAX_REFRESHED} nodes`),
  ),
});

const change = z.object({
  id,
  nodeId: id.describe('For a node that was deleted, the container that it was in'),
  node: z.string(),
  part: z.string(),
  nature: z.enum(['setting', 'state']),
  component: z.string(),
  key: z.string(),
  before: z.string().nullable().describe('Null if it is new'),
  after: z.string().nullable().describe('Null if it is gone'),
  summary: z.string(),
  lastSeenAt: timestamp.describe('It changed between this time and `firstSeenAt`'),
  firstSeenAt: timestamp,
  by: z
    .object({
      kind: z.enum(['change', 'write', 'terminal', 'log']),
      id: id.optional(),
      user: z.string().optional(),
      summary: z.string(),
    })
    .nullable(),
});

const output = z.object({
  since: timestamp,
  takenAt: timestamp.nullable().describe("The time of the oldest of the nodes' latest snapshots"),
  gaps: z
    .array(z.object({ problem: z.string(), count: z.int(), nodes: z.array(z.string()) }))
    .describe('Nodes on which a change could have been missed'),
  items: z.array(change),
  next: z.int().nullable(),
});
type Output = z.output<typeof output>;

export const whatChanged = defineFunction({
  name: 'what-changed',
  description:
    'What changed on nodes, and who changed it: configuration, interfaces, routes, neighbours, firewall, services, packages, /etc.',
  route: { method: 'GET', path: '/v1/what-changed' },
  right: 'use-assistant',
  remote: true,
  listedWith: 'diagnosis',
  input,
  output,
  effect: {
    usually: 'read',
    async assess({ db, actor }, { nodes: names, refresh }) {
      const nodes = await selectNodes(db, actor, { names });
      const targets = nodes.map(({ id, name, platform }) => ({ id, name, platform: platform ?? undefined }));
      return { effect: 'read', targets: refresh && targets.length <= MAX_REFRESHED ? targets : [] };
    },
  },
  handler: listChanges,
  asText,
});

async function listChanges(context: CallContext, request: z.output<typeof input>): Promise<Output> {
  const { db, actor, assessment } = context;
  const { limit, after: offset = 0, nature } = request;
  const targets = offset === 0 ? (assessment.targets ?? []) : [];
  const { stale } = await refreshSnapshots(context, targets, { deadlineMs: REFRESH_MS });

  const nodes = await selectNodes(db, actor, { names: request.nodes });
  const nodeIds = nodes.map(({ id }) => id);
  const containerIds = await containersBelow(context, request.nodes, nodes);
  const since = request.since ? dateOf(request.since) : await lastHealthy(db, nodeIds);
  const until = request.until ? dateOf(request.until) : undefined;
  const found = await findChanges(context, {
    nodeIds: [...nodeIds, ...containerIds],
    since,
    until,
    nature,
    offset,
    limit: limit + 1,
  });
  return {
    since,
    ...(await coverageOf(db, nodeIds, since, new Map(stale.map(({ nodeId, problem }) => [nodeId, problem])))),
    items: found.slice(0, limit).map((item) => ({ ...item, summary: describeChange(item) })),
    next: found.length > limit ? offset + limit : null,
  };
}

/** The named containers and those below them, or else all. They hold the changes of deleted nodes. */
async function containersBelow(
  { db, actor }: CallContext,
  names: ObjectRef[] | undefined,
  nodes: EstateNode[],
): Promise<number[]> {
  const ofNodes = new Set<ObjectRef>(nodes.flatMap(({ id, name }) => [id, name]));
  const rootIds = names ? [] : [ROOT_ID];
  for (const name of names ?? [])
    if (!ofNodes.has(name)) rootIds.push((await findObject(db, actor, name)).id);
  return db.column<number>`select id from objects where class = 'container' and path && ${rootIds}::integer[]`;
}

/** An hour before the oldest active alarm, because a monitor takes time to notice a fault. With none, a day ago. */
async function lastHealthy(db: Db, nodeIds: number[]): Promise<Date> {
  const { since } = await db.one<{ since: Date }>`
    select coalesce(min(alarms.created_at) - interval '1 hour', now() - interval '1 day') as since /* It is not null. */
    from alarms join objects on objects.id = object_id
    where active and (object_id = any(${nodeIds}) or parent_id = any(${nodeIds}))`;
  return since;
}

async function coverageOf(
  db: Db,
  nodeIds: number[],
  since: Date,
  stale: Map<number, string>,
): Promise<Pick<Output, 'takenAt' | 'gaps'>> {
  const nodes = await db.all<{ id: number; name: string; takenAt: Date | null; problem: string | null }>`
    select id, name, taken_at, case
      when problem is not null then problem
      when taken_at is null then 'No snapshot has been taken'
      when first_taken_at > ${since} then
        'History starts at ' || to_char(first_taken_at at time zone 'UTC', 'YYYY-MM-DD HH24:MI "UTC"') end as problem
    from objects left join snapshots on node_id = id where id = any(${nodeIds}) order by taken_at, name`;
  const gaps = new Map<string, Output['gaps'][number]>();
  for (const node of nodes) {
    const problem = stale.get(node.id) ?? node.problem;
    if (!problem) continue;
    const gap = gaps.get(problem) ?? { problem, count: 0, nodes: [] };
    if (gap.count++ < MAX_GAPS) gap.nodes.push(node.name);
    gaps.set(problem, gap);
  }
  const largest = [...gaps.values()].sort((a, b) => b.count - a.count).slice(0, MAX_GAPS);
  return { takenAt: nodes[0]?.takenAt ?? null, gaps: largest };
}

/** A model reads lines, which take a quarter of the tokens of the JSON. */
function asText({ since, gaps, items, next }: Output): string {
  const time = (date: Date): string => `${date.toISOString().slice(0, 19)}Z`;
  const lines = [`${items.length === 0 ? 'No change was seen' : 'Changes'} since ${time(since)}.`];
  let heading = '';
  for (const { node, nature, lastSeenAt, firstSeenAt, summary, by } of items) {
    const group = `${node}, ${nature}s, between ${time(lastSeenAt)} and ${time(firstSeenAt)}:`;
    if (group !== heading) lines.push(group);
    heading = group;
    lines.push(`- ${summary}${by ? ` (by ${by.summary})` : ''}`);
  }
  if (next !== null) lines.push(`There are more. Call again with after: ${next}.`);
  for (const { problem, count, nodes } of gaps)
    lines.push(`Changes may be missing for ${pluralize(count, 'node')} (${nodes.join(', ')}): ${problem}`);
  return lines.join('\n');
}
