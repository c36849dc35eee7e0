import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { msUntil, sql } from '../../core/store/sql';
import { announceApproval } from '../gate/approval-notice';
import { type Approval, expireIfDue, loadApproval, withdrawApprovals } from '../gate/approvals';
import { followUpProposal } from '../operators/proposals';

export type ApprovalStep =
  | { kind: 'wait'; deadline: 'reminder' | 'expiry'; waitMs: number }
  | { kind: 'remind' }
  | { kind: 'conclude' };

/** Says what an approval's workflow does next. It concludes once the approval is no longer pending, or is overdue. */
export async function checkApproval(db: Db, approvalId: number): Promise<ApprovalStep> {
  const pending = await db.first<{ remindsFirst: boolean | null; waitMs: number }>`
    select remind_at < expires_at as reminds_first, ${msUntil(sql`least(remind_at, expires_at)`)} as wait_ms
    from approvals where id = ${approvalId} and state = 'pending' and expires_at > now()`;
  if (!pending) return { kind: 'conclude' };
  const { remindsFirst, waitMs } = pending;
  if (remindsFirst && waitMs <= 0) return { kind: 'remind' };
  return { kind: 'wait', deadline: remindsFirst ? 'reminder' : 'expiry', waitMs };
}

export function remindApprovers(db: Db, approvalId: number): Promise<void> {
  return db.transaction(async (tx) => {
    const isDue = await tx.run`
      update approvals set remind_at = null where id = ${approvalId} and state = 'pending' and remind_at <= now()`;
    const unanswered = isDue && (await loadApproval(tx, approvalId));
    // The reminder of a group's first proposal stands for them all.
    if (unanswered && (unanswered.groupId ?? approvalId) === approvalId)
      await announceApproval(tx, unanswered, 'Still waiting for approval');
  });
}

/** Expires the approval if it is overdue, follows up an operator's proposal, and returns the approval's state. */
export function concludeApproval(db: Db, approvalId: number): Promise<Approval['state'] | 'deleted'> {
  return db.transaction(async (tx) => {
    await expireIfDue(tx, approvalId);
    await followUpProposal(tx, approvalId);
    return (await loadApproval(tx, approvalId))?.state ?? 'deleted';
  });
}

/** Withdraws the approvals for nodes that are gone or about to go. A run that waits for one is told, and goes on. */
export function withdrawForDeletedNodes(db: Db, aboutToGo: number[] = []): Promise<void> {
  return db.transaction(async (tx) => {
    const orphans = await tx.all<{ id: number; runId: number; proposal: boolean }>`
      select id, run_id, proposal from approvals where state = 'pending' and exists (
        select from unnest(object_ids) as target
        where target = any(${aboutToGo}) or not exists (select from objects where objects.id = target))`;
    await withdrawApprovals(tx, sql`id = any(${orphans.map(({ id }) => id)})`, 'Its node was deleted');
    await wake(tx, 'run', ...orphans.filter(({ proposal }) => !proposal).map(({ runId }) => runId));
  });
}
