import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { type Sql, sql } from '../../core/store/sql';
import { withdrawApprovals } from '../gate/approvals';
import type { RunKind } from '../gate/operation';
import { cancelRun } from '../loop/ending';

/** Cancels the iteration that is under way, and any replay beside it. */
export function cancelRunsOf(tx: Db, kind: RunKind, subjectId: number, explanation: string): Promise<void> {
  return cancelRuns(tx, sql`kind = ${kind} and subject_id = ${subjectId}`, explanation);
}

/**
 * Ends all that goes on in the name of a user who has been disabled. The gate would refuse its next call anyway,
 * but a model call, a pending approval or a change's next step should not wait for that.
 */
export async function stopWorkOf(tx: Db, userId: number): Promise<void> {
  const explanation = 'Its user was disabled.';
  const taskIds = await tx.column<number>`
    update tasks set paused = outcome is null, run_requested = false
    where owner_id = ${userId} and (outcome is null or run_requested) returning id`;
  await wake(tx, 'task', ...taskIds);
  await cancelRuns(tx, sql`user_id = ${userId}`, explanation);
  await withdrawApprovals(tx, sql`requester_id = ${userId}`, explanation);
}

async function cancelRuns(tx: Db, condition: Sql, explanation: string): Promise<void> {
  // All are locked first: ending one takes the admission lock, which the holder of another may be waiting for.
  const runIds = await tx.column<number>`
    select id from runs where ${condition} and ended_at is null order by id for no key update`;
  for (const runId of runIds) await cancelRun(tx, runId, explanation);
}
