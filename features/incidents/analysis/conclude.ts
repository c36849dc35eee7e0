import { ROOT_ID } from '../../../core/estate/objects';
import { postMessage } from '../../../core/messages/post';
import type { Db } from '../../../core/store/db';
import type { Evidence } from '../../../engine/loop/evidence';
import type { Run } from '../../../engine/loop/runs';
import { recordActivity } from '../activity';
import { insertComment } from '../handling';
import type { Analysis } from './requests';

/** Records the outcome of an analysis whose run has ended. */
export async function concludeAnalysis(tx: Db, analysisId: number, run: Run): Promise<void> {
  const analysis = await tx.one<Analysis>`
    update analyses set run_id = ${run.id}, outcome = ${run.state} where id = ${analysisId} returning *`;
  const { incidentId, comment } = analysis;
  const text = run.explanation ?? '';
  await recordActivity(tx, [{ incidentId, type: 'analysis', newValue: run.state }]);
  if (run.state === 'failed') await notifyOfFailure(tx, analysis, text);
  if (run.state !== 'completed' || !comment) return;

  const [evidence] = await tx.column<Evidence[]>`select evidence from runs where id = ${run.id}`;
  await insertComment(tx, { incidentId, authorId: run.userId, runId: run.id, text, evidence });
}

export async function notifyOfFailure(
  tx: Db,
  { incidentId, requestedBy }: Analysis,
  why: string,
): Promise<void> {
  await postMessage(tx, {
    type: 'alert',
    title: `The analysis of incident ${incidentId} failed`,
    body: why,
    to: { right: 'administer', principalIds: requestedBy ? [requestedBy] : [] },
    objectIds: [ROOT_ID],
    link: `/incidents/${incidentId}`,
  });
}
