import type { Db } from '../../core/store/db';
import { dataSection } from './prompts';
import type { Run } from './runs';
import type { Step } from './transcript';

/**
 * Returns a notice of the writes that this chat or task saw as `unknown` and whose outcome is now known. The
 * `untold` column marks the ledger entries that the model has not been told about yet. This clears it, so
 * store the notice in the same transaction. The original call result is not changed.
 */
export async function takeLedgerUpdates(tx: Db, run: Run, transcript: Step[]): Promise<string | undefined> {
  const isStarting = !transcript.some(({ runId, kind }) => runId === run.id && kind === 'reply');
  const isInDoubt = transcript.some(({ calls }) => calls.some(({ status }) => status === 'unknown'));
  // Most steps meet neither condition, and skip the query.
  if (run.dryRun || !(isStarting || isInDoubt)) return undefined;

  const amended = await tx.prepared.all`
    update ledger set untold = false from calls, runs
    where untold and calls.id = call_id and runs.id = run_id and kind = ${run.kind} and subject_id = ${run.subjectId}
      and (runs.id = ${run.id} or ${run.ancestors.length === 0})
    returning call_id as call, node_name as target, left(ledger.command, 200) as command, ledger.state as outcome,
      case when settler_id is null then 'a late result' else 'a person who checked' end as known_from`;
  if (amended.length === 0) return undefined;
  return dataSection('The outcome of these changes was unknown, and is now known', amended);
}
