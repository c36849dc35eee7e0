import type { Db } from '../../core/store/db';
import { dataSection } from './prompts';
import type { Run } from './runs';
import type { Step } from './transcript';

/**
 * A notice of the changes whose outcome has become known since this chat or task was told that it was not. Each is
 * returned once, so store the notice in the same transaction. The result that the model was given stays as it is.
 */
export async function takeLedgerUpdates(tx: Db, run: Run, transcript: Step[]): Promise<string | undefined> {
  const isStarting = !transcript.some(({ runId, kind }) => runId === run.id && kind === 'reply');
  const isInDoubt = transcript.some(({ calls }) => calls.some(({ status }) => status === 'unknown'));
  // Most steps are neither, and cost no query.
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
