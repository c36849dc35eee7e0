import { hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { shorten } from '../../core/common/text';
import { canReadRunScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { outcomesOfApprovals } from '../gate/outcomes';
import { labelledExplanation } from '../loop/evidence';
import type { Run } from '../loop/runs';

const MAX_LENGTH = 1500;

/** Queues a note that appears in each of the operator's briefings until an iteration succeeds. */
export async function notifyOperator(db: Db, operatorId: number, text: string): Promise<void> {
  await db.run`insert into operator_news (operator_id, text) values (${operatorId}, ${shorten(text, MAX_LENGTH)})`;
}

/** A subquery on `approvals`: the operators whose call opened or joined this proposal. */
export const PROPOSED_BY = sql`
  select subject_id from calls join runs on runs.id = calls.run_id
  where calls.proposal_id = approvals.id and runs.kind = 'operator'`;

/** An operator that is in an iteration starts the next one as soon as that ends. */
export async function wakeProposers(db: Db, approvalIds: number[]): Promise<void> {
  const woken = await db.column<number>`
    update operators set woken_by = coalesce(woken_by, 'decision')
    where enabled and exists (select from approvals where approvals.id = any(${approvalIds}) and operators.id in (${PROPOSED_BY}))
    returning id`;
  await wake(db, 'operator', ...woken);
}

export async function notifyProposers(db: Db, approvalId: number, text: string): Promise<void> {
  await db.run`
    insert into operator_news (operator_id, text)
    select operators.id,
      format('Approval %s (%s). %s', approvals.id, left(arguments::text, 300), ${shorten(text, MAX_LENGTH)}::text)
    from approvals join operators on operators.id in (${PROPOSED_BY}) where approvals.id = ${approvalId}`;
}

/** The call's status comes from the database, not from what the follow-up's model said about it. */
export async function notifyOfOutcome(db: Db, approvalId: number, followUp: Run): Promise<void> {
  const group = await db.all<{ id: number; status: string | null }>`
    select approvals.id, status from approvals left join calls on calls.id = call_id
    where ${approvalId} in (approvals.id, group_id) order by approvals.id`;
  const ids = group.map(({ id }) => id);
  const outcomes = await outcomesOfApprovals(db, ids);
  const explanation = (await operatorsMayRead(db, ids, followUp)) && labelledExplanation(followUp);
  for (const { id, status } of group) {
    const call = `The call: ${status ?? 'not made'}. Its follow-up task: ${followUp.state}.`;
    const parts = [outcomes.get(id)?.summary, call, id === ids.at(-1) && explanation];
    await notifyProposers(db, id, parts.filter(Boolean).join(' '));
  }
  await wakeProposers(db, ids);
}

/**
 * The follow-up ran with the approver's rights, so it may quote nodes or files that operators cannot read.
 */
async function operatorsMayRead(
  db: Db,
  approvalIds: number[],
  { id, userId, narrowedTo }: Run,
): Promise<boolean> {
  const approver = await loadActor(db, userId, narrowedTo);
  if (!approver || hasRight(approver, 'read-files')) return false;
  const accountIds = await db.column<number>`
    select distinct account_id from approvals join operators on operators.id in (${PROPOSED_BY})
    where approvals.id = any(${approvalIds})`;
  for (const accountId of accountIds) {
    const account = await loadActor(db, accountId);
    if (!account || !(await db.first`select from runs where id = ${id} and ${canReadRunScope(account)}`))
      return false;
  }
  return true;
}
