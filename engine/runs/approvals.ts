import type { Db } from '../../core/store/db';
import { msUntil, sql } from '../../core/store/sql';
import type { Plan } from '../../temporal/names';
import { announceApproval, expireIfDue, loadApproval } from '../gate/approvals';
import { followUpProposal } from '../operators/proposals';

/**
 * Expires an approval, follows up a proposal or sends a reminder when due, and returns when to check again.
 */
export function processApprovalDeadlines(db: Db, approvalId: number): Promise<Plan> {
  return db.transaction(async (tx) => {
    await expireIfDue(tx, approvalId);
    await followUpProposal(tx, approvalId);
    const reminderDue = await tx.run`
      update approvals set remind_at = null where id = ${approvalId} and state = 'pending' and remind_at <= now()`;
    const unanswered = reminderDue && (await loadApproval(tx, approvalId));
    if (unanswered) await announceApproval(tx, unanswered, 'Still waiting for approval');

    const [waitMs] = await tx.column<number>`
      select ${msUntil(sql`least(remind_at, expires_at)`)}
      from approvals where id = ${approvalId} and state = 'pending'`;
    return waitMs === undefined ? { kind: 'end' } : { kind: 'wait', waitMs };
  });
}
