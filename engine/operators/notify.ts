import { hasRight } from '../../core/access/actor';
import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { shorten } from '../../core/common/text';
import { canReadRunScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { labelledExplanation } from '../loop/evidence';
import type { Run } from '../loop/runs';

const MAX_LENGTH = 1500;

/** Queues a note that appears in each of the operator's briefings until an iteration succeeds. */
export async function notifyOperator(db: Db, operatorId: number, text: string): Promise<void> {
  await db.run`insert into operator_news (operator_id, text) values (${operatorId}, ${shorten(text, MAX_LENGTH)})`;
}

/**
 * A subquery on `approvals`: the operators whose call created or joined this proposal. A call belongs to the
 * first equal proposal that was decided after it. A call has its transaction's time, which may be before the
 * proposal's.
 */
export const PROPOSED_BY = sql`
  select subject_id from calls join runs on runs.id = calls.run_id
  where calls.status = 'proposed' and calls.fingerprint = approvals.fingerprint and runs.kind = 'operator'
    and settled_at <= coalesce(approvals.decided_at, 'infinity')
    and not exists (
      select from approvals earlier where earlier.proposal and earlier.fingerprint = approvals.fingerprint
        and earlier.id < approvals.id and earlier.decided_at >= settled_at)`;

export async function notifyProposers(db: Db, approvalId: number, text: string): Promise<void> {
  await db.run`
    insert into operator_news (operator_id, text)
    select operators.id,
      format('Approval %s (%s). %s', approvals.id, left(arguments::text, 300), ${shorten(text, MAX_LENGTH)}::text)
    from approvals join operators on operators.id in (${PROPOSED_BY}) where approvals.id = ${approvalId}`;
}

/** The call's status comes from the database, not from what the follow-up's model said about it. */
export async function notifyOfOutcome(db: Db, approvalId: number, followUp: Run): Promise<void> {
  const [status = 'not made'] = await db.column<string>`
    select status from calls join approvals on call_id = calls.id where approvals.id = ${approvalId}`;
  const outcome = `The call: ${status}. Its follow-up task: ${followUp.state}.`;
  const mayRead = await operatorsMayRead(db, followUp);
  await notifyProposers(db, approvalId, mayRead ? `${outcome} ${labelledExplanation(followUp)}` : outcome);
}

/**
 * The follow-up ran with the approver's rights, so it may quote nodes or files that operators cannot read.
 */
async function operatorsMayRead(db: Db, { id, userId, narrowedTo }: Run): Promise<boolean> {
  const account = await loadActor(db, OPERATOR_ACCOUNT_ID);
  const approver = await loadActor(db, userId, narrowedTo);
  if (!account || !approver || hasRight(approver, 'read-files')) return false;
  return (await db.first`select from runs where id = ${id} and ${canReadRunScope(account)}`) !== undefined;
}
