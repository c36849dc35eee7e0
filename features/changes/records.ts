import { type Actor, hasRight } from '../../core/access/actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import type { Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { assignments, json, type Sql, sql } from '../../core/store/sql';
import type { Target } from '../../engine/gate/operation';
import type { CheckResult } from './checks';
import { type ChangePlan, checkedNodesOf } from './plan';

/** The function whose approval covers a change. */
export const SUBMIT = 'submit-change';

export const ENDINGS = ['completed', 'failed', 'needs-attention', 'cancelled'] as const;

export interface Change {
  id: number;
  authorId: number;
  plan: ChangePlan;
  nodeIds: number[];
  checkedNodeIds: number[];
  revision: number;
  /** Who last replaced the draft's plan. */
  editorId: number | null;
  state: 'draft' | 'running' | (typeof ENDINGS)[number];
  taskId: number | null;
  callId: number | null;
  /** The call in another run that submitted the change and waits for its result. */
  waitingCallId: number | null;
  stopReason: string | null;
  cancelled: boolean;
  windowWaived: boolean;
  updatedAt: Date;
  endedAt: Date | null;
}

/** A node is locked while it is at one of these steps. */
export const STEPS = ['prepare', 'arm', 'apply', 'verify', 'confirm', 'inspect', 'rollback', 'save'] as const;
export type ChangeStep = (typeof STEPS)[number];

/** `untouched` failed before anything was applied; `skipped` was never begun. */
export const OUTCOMES = ['done', 'untouched', 'skipped', 'rolled-back', 'needs-attention'] as const;
export type NodeState = 'waiting' | ChangeStep | (typeof OUTCOMES)[number];

export function isStep(state: NodeState): state is ChangeStep {
  return STEPS.some((step) => step === state);
}

export type ChangeTarget = Target & { platform: Platform };

export interface Snapshots {
  before?: string;
  after?: string;
  /** The baseline output of each command, for post-checks to compare with. */
  outputs: Record<string, string>;
  /** How the post-checks came out before the change, where there is no configuration to compare. */
  postChecks?: CheckResult[];
  /** When the snapshot of the node's whole state was stored, before the change. */
  takenAt?: string;
}

export interface Diffs {
  applied?: string;
  leftover?: string;
}

export interface ChangeNode {
  target: ChangeTarget;
  wave: number;
  step: NodeState;
  stepAt: Date;
  deadline: Date | null;
  snapshots: Buffer | null;
  diffs: Buffer | null;
  preChecks: CheckResult[];
  postChecks: CheckResult[];
  /** The first thing that went wrong. From then on the node is only rolled back. */
  problem: string | null;
  problemAt: Date | null;
  note: string | null;
  unsaved: boolean;
  postponed: boolean;
  alsoChanged: string[] | null;
}

/** The problem of a node that did not fail itself. */
export const UNDONE_WITH_THE_REST = 'The change did not succeed as a whole, so this node is rolled back too.';

export async function insertChange(
  db: Db,
  actor: Actor,
  plan: ChangePlan,
  nodeIds: number[],
): Promise<number> {
  const { id } = await db.one<{ id: number }>`
    insert into changes (author_id, plan, node_ids, checked_node_ids)
    values (${actor.id}, ${json(plan)}, ${nodeIds}, ${checkedNodesOf(plan)}) returning id`;
  return id;
}

export function visibleTo(actor: Actor): Sql {
  return allObjectsAllow(actor, sql`changes.node_ids || changes.checked_node_ids`);
}

export async function findChange(db: Db, actor: Actor, changeId: number, lock: Sql = sql``): Promise<Change> {
  const change =
    await db.first<Change>`select * from changes where id = ${changeId} and ${visibleTo(actor)} ${lock}`;
  return requireFound(change, `Change ${changeId}`);
}

export function lockChange(tx: Db, actor: Actor, changeId: number): Promise<Change> {
  return findChange(tx, actor, changeId, sql`for no key update`);
}

export async function updateChange(
  tx: Db,
  changeId: number,
  fields: Partial<Omit<Change, 'id' | 'plan' | 'updatedAt'>>,
): Promise<void> {
  await tx.run`update changes set ${assignments(fields)}, updated_at = now() where id = ${changeId}`;
}

/** A condition on `approvals`: the approval was requested for this change. */
export function isApprovalOf(changeId: Sql): Sql {
  return sql`approvals.name = 'submit-change' and approvals.arguments->>'id' = ${changeId}::text`;
}

/** A condition on `changes`: the draft has been submitted and is not yet approved. */
export const SUBMITTED = sql`(changes.state = 'draft' and (
  exists (select from tasks where id = changes.task_id and outcome is null)
  or exists (select from approvals where ${isApprovalOf(sql`changes.id`)} and state = 'pending')))`;

export function mayAlter(actor: Actor, { authorId }: Change): boolean {
  return authorId === actor.id || hasRight(actor, 'administer');
}
