import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { type Sql, sql } from '../../core/store/sql';
import { withdrawApprovals } from '../gate/approvals';

/** Withdraws the approvals that match and are pending, standing, or given and not yet used. Returns how many. */
export async function voidApprovals(tx: Db, condition: Sql, reason: string): Promise<number> {
  const pending =
    await tx.column<number>`select id from approvals where state = 'pending' and (${condition})`;
  await withdrawApprovals(tx, sql`id = any(${pending})`, reason);
  const unused = await tx.column<number>`
    update approvals set state = 'withdrawn', decider_id = null, decision_reason = ${reason}, decided_at = now()
    where state = 'approved' and (${condition}) and (standing or (proposal and not followed_up) or call_id in (
      select id from calls where status = 'open' and not exists (select from ledger where call_id = calls.id)))
    returning id`;
  await wake(tx, 'approval', ...unused);
  // A change that waits for its window notices that it has lost its approval.
  const changeIds = await tx.column<number>`
    select changes.id from changes join approvals using (call_id) where approvals.id = any(${unused})`;
  await wake(tx, 'change', ...changeIds);
  return pending.length + unused.length;
}

/** Withdraws the approvals that the tokens gave. Each call that was not yet sent asks for approval again. */
export async function voidApprovalsBy(tx: Db, tokenIds: number[], reason: string): Promise<number> {
  await tx.run`
    update approvals set first_approver_id = null
    where state = 'pending' and first_approver_token_id = any(${tokenIds})`;
  const given = sql`state = 'approved' and (decider_token_id = any(${tokenIds}) or first_approver_token_id = any(${tokenIds}))`;
  const runIds = await tx.column<number>`
    select distinct run_id from approvals join runs on runs.id = run_id
    where approvals.id in (select id from approvals where ${given}) and ended_at is null`;
  await wake(tx, 'run', ...runIds);
  return voidApprovals(tx, given, reason);
}
