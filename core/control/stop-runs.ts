import { cancelRun } from '../agent/ending';
import type { RunKind } from '../gate/operation';
import type { Db } from '../store/db';

/** Cancels the iteration that is under way, and any replay beside it. */
export async function cancelRunsOf(
  tx: Db,
  kind: RunKind,
  subjectId: number,
  explanation: string,
): Promise<void> {
  // All are locked first: ending one takes the admission lock, which the holder of another may be waiting for.
  const runIds = await tx.column<number>`
    select id from runs where kind = ${kind} and subject_id = ${subjectId} and ended_at is null
    order by id for no key update`;
  for (const runId of runIds) await cancelRun(tx, runId, explanation);
}
