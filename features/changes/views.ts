import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findNode, type ObjectRef, objectRef } from '../../core/estate/objects';
import { PLATFORMS } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { APPROVAL_STATES } from '../../engine/gate/approvals';
import { approvalVisibleTo } from '../../engine/gate/decisions';
import { ledgerEntry } from '../../engine/gate/ledger';
import type { Context, NamedObject } from '../../engine/gate/operation';
import { checkResult } from './checks';
import { changePlan, wavesOf } from './plan';
import {
  type Diffs,
  ENDINGS,
  findChange,
  isApprovalOf,
  mayAlter,
  OUTCOMES,
  STEPS,
  SUBMITTED,
  visibleTo,
} from './records';

const state = z.enum(['draft', 'awaiting-approval', 'scheduled', 'running', ...ENDINGS]);

const STATE = sql`case
  when ${SUBMITTED} then 'awaiting-approval'
  when changes.state = 'running' and (plan->'window'->>'from')::timestamptz > now() then 'scheduled'
  else changes.state end`;

export const changeSummary = z.object({
  id,
  title: z.string(),
  state,
  author: z.string(),
  nodeCount: z.int(),
  doneCount: z.int(),
  windowFrom: timestamp.nullable(),
  stopReason: z.string().nullable(),
  createdAt: timestamp,
  endedAt: timestamp.nullable(),
});
type ChangeSummary = z.output<typeof changeSummary>;

const nodeProgress = z.object({
  id,
  name: z.string(),
  platform: z.enum(PLATFORMS).nullable(),
  wave: z.int(),
  state: z.enum(['waiting', ...STEPS, ...OUTCOMES]),
  deadline: timestamp.nullable().describe('The change is not confirmed on this node after this time'),
  problem: z.string().nullable(),
  note: z.string().nullable(),
  unsaved: z.boolean(),
});
type NodeProgress = z.output<typeof nodeProgress>;

const approval = z.object({
  id,
  runId: id,
  state: z.enum(APPROVAL_STATES),
  decider: z.string().nullable(),
  decisionReason: z.string().nullable(),
});

export const changeDetail = changeSummary.extend({
  plan: changePlan.describe('It names nodes by id'),
  revision: z.int(),
  checkedNodes: z.array(z.object({ id, name: z.string() })).describe('The nodes that checks name'),
  taskId: id.nullable(),
  approval: approval.nullable().describe('The latest approval request'),
  nodes: z.array(nodeProgress),
  mayAlter: z.boolean().describe('The caller is its author or an admin'),
  hasControl: z.boolean().describe('The caller has "control" of all its nodes'),
});
export type ChangeDetail = z.output<typeof changeDetail>;

export const nodeRecord = nodeProgress.extend({
  preChecks: z.array(checkResult),
  postChecks: z.array(checkResult),
  diff: z
    .string()
    .nullable()
    .describe('The difference between the configuration before and after the change'),
  leftover: z
    .string()
    .nullable()
    .describe('What still differed from the original configuration when recovery stopped'),
  alsoChanged: z
    .array(z.string())
    .nullable()
    .describe('What else differs between the snapshots from before and after. Null if one is missing'),
  sent: z.array(
    ledgerEntry.pick({ id: true, phase: true, command: true, state: true, result: true, sentAt: true }),
  ),
});
export type NodeRecord = z.output<typeof nodeRecord>;

export const changeFilter = pageRequest.extend({ state: state.optional(), nodeId: objectRef.optional() });

/** An id is not looked up, so that the records of a deleted node can still be read. */
export async function nodeIdOf(db: Db, actor: Actor, ref: ObjectRef): Promise<number> {
  return /^\d{1,9}$/.test(String(ref)) ? Number(ref) : (await findNode(db, actor, ref)).id;
}

function selectChanges(db: Db, actor: Actor, condition: Sql): Promise<ChangeSummary[]> {
  return db.all<ChangeSummary>`
    select changes.id, plan->>'title' as title, ${STATE} as state, author.name as author, cardinality(node_ids) as node_count,
      (select count(*) from change_nodes where change_id = changes.id and step = 'done') as done_count,
      (plan->'window'->>'from')::timestamptz as window_from, stop_reason, changes.created_at, ended_at
    from changes join principals author on author.id = author_id
    where ${visibleTo(actor)} and ${condition}`;
}

export async function listChanges(
  db: Db,
  actor: Actor,
  filter: z.output<typeof changeFilter>,
): Promise<Page<ChangeSummary>> {
  const nodeId = filter.nodeId && (await nodeIdOf(db, actor, filter.nodeId));
  const condition = allOf(
    filter.state && sql`${STATE} = ${filter.state}`,
    nodeId && sql`node_ids @> array[${nodeId}::integer]`,
  );
  return toPage(
    await selectChanges(db, actor, sql`${condition} ${newestFirst(sql`changes.id`, filter)}`),
    filter,
  );
}

const PROGRESS = sql`node_id as id, target->>'name' as name, target->>'platform' as platform, wave, step as state,
  deadline, problem, note, unsaved`;

export async function getChange(db: Db, actor: Actor, changeId: number): Promise<ChangeDetail> {
  const change = await findChange(db, actor, changeId);
  const [summary] = await selectChanges(db, actor, sql`changes.id = ${changeId}`);
  const latest = await db.first<z.output<typeof approval>>`
    select approvals.id, run_id, state, decider.name as decider, decision_reason
    from approvals left join principals decider on decider.id = decider_id
    where ${isApprovalOf(sql`${changeId}`)} and ${approvalVisibleTo(actor)} order by approvals.id desc limit 1`;
  const begun =
    await db.all<NodeProgress>`select ${PROGRESS} from change_nodes where change_id = ${changeId} order by position`;
  const nodes = begun.length > 0 ? begun : await plannedNodes(db, change);
  const { hasControl } = await db.one<{ hasControl: boolean }>`
    select ${allObjectsAllow(actor, sql`array(select id from objects where id = any(${change.nodeIds}))`, 'control')} as has_control`;
  return {
    ...requireFound(summary, `Change ${changeId}`),
    plan: change.plan,
    revision: change.revision,
    checkedNodes:
      await db.all<NamedObject>`select id, name from objects where id = any(${change.checkedNodeIds})`,
    taskId: change.taskId,
    approval: latest ?? null,
    nodes,
    mayAlter: mayAlter(actor, change),
    hasControl,
  };
}

async function plannedNodes(db: Db, change: Awaited<ReturnType<typeof findChange>>): Promise<NodeProgress[]> {
  const nodes = await db.all<Pick<NodeProgress, 'id' | 'name' | 'platform'>>`
    select planned.id, coalesce(name, 'deleted node ' || planned.id) as name, platform
    from unnest(${change.nodeIds}::integer[]) with ordinality as planned(id, position) left join objects using (id)
    order by position`;
  const notBegun = {
    state: change.endedAt ? 'skipped' : 'waiting',
    deadline: null,
    problem: null,
    note: null,
    unsaved: false,
  } as const;
  return wavesOf(change.plan, nodes).flatMap((wave, index) =>
    wave.map((node) => ({ ...node, ...notBegun, wave: index + 1 })),
  );
}

/** Returns the records of all nodes that the change has started, or only the record of `nodeId`. */
export async function getNodeRecords(
  { db, actor, vault }: Context,
  changeId: number,
  nodeId?: number,
): Promise<NodeRecord[]> {
  const { callId } = await findChange(db, actor, changeId);
  const ofNode = allOf(nodeId && sql`node_id = ${nodeId}`);
  const nodes = await db.all<Omit<NodeRecord, 'diff' | 'leftover' | 'sent'> & { diffs: Buffer | null }>`
    select ${PROGRESS}, pre_checks, post_checks, also_changed, diffs from change_nodes
    where change_id = ${changeId} and ${ofNode} order by position`;
  const entries = await db.all<NodeRecord['sent'][number] & { nodeId: number }>`
    select id, node_id, phase, command, state, result, sent_at from ledger where call_id = ${callId} and ${ofNode} order by id`;

  return nodes.map(({ diffs, ...node }) => {
    const { applied = null, leftover = null } = diffs ? vault.open<Diffs>(diffs) : {};
    const sent = entries.filter((entry) => entry.nodeId === node.id).map(({ nodeId: _, ...entry }) => entry);
    return { ...node, diff: applied, leftover, sent };
  });
}
