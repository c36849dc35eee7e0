import { shorten } from '../../common/text';
import type { Db } from '../../store/db';

const MAX_LENGTH = 1500;

/** The operator hears it in each iteration until one succeeds. */
export async function tellOperator(db: Db, operatorId: number, text: string): Promise<void> {
  await db.run`insert into operator_news (operator_id, text) values (${operatorId}, ${shorten(text, MAX_LENGTH)})`;
}

/** Tells every operator whose call became this proposal, or joined it. */
export async function tellProposers(db: Db, approvalId: number, text: string): Promise<void> {
  await db.run`
    insert into operator_news (operator_id, text)
    select distinct operators.id, format('Approval %s (%s). %s', approvals.id, left(approvals.arguments::text, 300), ${shorten(text, MAX_LENGTH)}::text)
    from approvals
    join calls on calls.status = 'proposed' and calls.fingerprint = approvals.fingerprint
      and calls.settled_at between approvals.created_at and approvals.decided_at
    join runs on runs.id = calls.run_id
    join operators on operators.id = runs.subject_id
    where approvals.id = ${approvalId}`;
}
