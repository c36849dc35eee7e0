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
 * Stops all work of a user who was disabled. The gate would refuse the next call anyway, but model calls,
 * pending approvals and planned changes should stop at once.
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
  // Lock all runs first to avoid a deadlock: ending a run takes the admission lock, which another run's
  // holder may be waiting for.
  const runIds = await tx.column<number>`
    select id from runs where ${condition} and ended_at is null order by id for no key update`;
  for (const runId of runIds) await cancelRun(tx, runId, explanation);
}
