import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { json, sql } from '../../core/store/sql';
import { requireControl } from '../../engine/gate/checks';
import type { CallContext, Context } from '../../engine/gate/operation';
import { acceptDraft } from './accept-draft';
import { type ChangeDraft, checkedNodesOf, hasText, worksOf } from './plan';
import {
  type Change,
  insertChange,
  isApprovalOf,
  lockChange,
  mayAlter,
  SUBMITTED,
  updateChange,
} from './records';

export async function createChange(context: Context, given: ChangeDraft): Promise<number> {
  requireRollback(given);
  const { plan, nodeIds } = await acceptDraft(context, given);
  return insertChange(context.db, context.actor, plan, nodeIds);
}

/** Returns the draft's new revision. */
export async function replaceDraft(
  context: CallContext,
  { id, revision, ...given }: ChangeDraft & { id: number; revision?: number },
): Promise<number> {
  const { db, actor } = context;
  const change = await lockChange(db, actor, id);
  requireAuthor(actor, change);
  await requireOpenDraft(db, change);
  // A model acts in a person's name, so their being the last editor does not show that it saw their edit.
  const sawLatest = change.revision === 1 || (change.editorId === actor.id && !context.call);
  if (revision === undefined ? !sawLatest : revision !== change.revision) {
    throw new Refusal(
      'conflict',
      `Change ${id} has been edited and is now at revision ${change.revision}, so nothing was saved. Read it again, and save with that revision.`,
    );
  }
  requireRollback(given);
  const { plan, nodeIds } = await acceptDraft(context, given);
  await db.run`
    update changes set plan = ${json(plan)}, node_ids = ${nodeIds}, checked_node_ids = ${checkedNodesOf(plan)},
      revision = revision + 1, editor_id = ${actor.id}, stop_reason = null, updated_at = now()
    where id = ${id}`;
  await db.run`delete from change_files where change_id = ${id}`;
  return change.revision + 1;
}

/** Only a playbook's plan may have no rollback. */
function requireRollback(draft: ChangeDraft): void {
  const lacking = worksOf(draft).find(({ work }) => hasText(work.commands) && !hasText(work.rollback));
  if (lacking) throw new Refusal('invalid', `${lacking.field}rollback: Give at least one line`);
}

export async function deleteDraft(tx: Db, actor: Actor, changeId: number): Promise<void> {
  const change = await lockChange(tx, actor, changeId);
  requireAuthor(actor, change);
  await requireOpenDraft(tx, change);
  await tx.run`delete from changes where id = ${changeId}`;
}

/** No further node is begun, and those that are not yet confirmed are rolled back. */
export async function cancelChange(tx: Db, actor: Actor, changeId: number): Promise<void> {
  const change = await lockChange(tx, actor, changeId);
  if (change.endedAt) throw new Refusal('conflict', `Change ${changeId} has already ended`);
  if (change.authorId !== actor.id) {
    const targets = await tx.all<{
      id: number;
      name: string;
    }>`select id, name from objects where id = any(${change.nodeIds})`;
    await requireControl(tx, actor, targets);
  }
  const stopReason = change.stopReason ?? `Cancelled by ${actor.name}.`;
  if (change.state === 'running') {
    await updateChange(tx, changeId, { cancelled: true, stopReason });
    return wake(tx, 'change', changeId);
  }
  await updateChange(tx, changeId, { state: 'cancelled', cancelled: true, stopReason, endedAt: new Date() });
  // The gate evaluates the calls of these runs again and refuses them, which withdraws their approvals.
  const runIds = await tx.column<number>`
    select run_id from approvals where ${isApprovalOf(sql`${changeId}`)} and state = 'pending'`;
  await wake(tx, 'run', ...runIds);
}

export async function requireOpenDraft(db: Db, { id, state }: Change): Promise<void> {
  if (state !== 'draft') throw new Refusal('conflict', `Change ${id} is no longer a draft. Draft a new one.`);
  if (await db.first`select from changes where id = ${id} and ${SUBMITTED}`)
    throw new Refusal(
      'conflict',
      `Change ${id} is waiting for approval. Reject the approval to make it a draft again.`,
    );
}

function requireAuthor(actor: Actor, change: Change): void {
  if (!mayAlter(actor, change))
    throw new Refusal('forbidden', `Only its author or an admin may alter change ${change.id}`);
}
