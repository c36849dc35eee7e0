import { z } from 'zod';
import type { Actor } from '../../../core/access/actor';
import { Refusal } from '../../../core/common/errors';
import { id, timestamp } from '../../../core/common/schemas';
import { holdsRoot } from '../../../core/estate/objects';
import type { Db } from '../../../core/store/db';
import { wake } from '../../../core/store/outbox';
import { newestFirst, type Page, type PageRequest, toPage } from '../../../core/store/page';
import { json, type Sql, sql } from '../../../core/store/sql';
import type { Context } from '../../../engine/gate/operation';
import { EVERYTHING } from '../../../temporal/names';
import { recordActivity } from '../activity';
import { lockIncidents } from '../records';
import { findIncident } from '../views';

const depth = z.enum(['quick', 'standard', 'thorough']);
export type Depth = z.output<typeof depth>;

export const analysisOptions = z.object({
  depth: depth.default('standard'),
  prompt: z.string().trim().max(4000).default('').describe('Added to the instructions'),
  comment: z.boolean().default(true).describe('Add the conclusion as a comment'),
});
export type AnalysisOptions = z.output<typeof analysisOptions>;

export interface Analysis extends AnalysisOptions {
  id: number;
  incidentId: number;
  requestedBy: number | null;
  withheld: string[];
}

export const analysisRow = z.object({
  id,
  depth,
  state: z.enum(['waiting', 'running', 'completed', 'failed', 'cancelled']),
  cappedUntil: timestamp.nullable().describe('Set while the analysis waits because of the hourly limit'),
  requestedBy: z.string().nullable().describe('Null when an event rule asked for it'),
  runId: id.nullable(),
  createdAt: timestamp,
});
type AnalysisRow = z.output<typeof analysisRow>;

function selectAnalyses(db: Db, condition: Sql): Promise<AnalysisRow[]> {
  return db.all<AnalysisRow>`
    select analyses.id, depth, capped_until, coalesce(current_run_id, run_id) as run_id, analyses.created_at,
      (select name from principals where id = requested_by) as requested_by,
      case
        when started_at is null then 'waiting'
        when tasks.id is not null then coalesce(tasks.outcome, 'running')
        else coalesce(analyses.outcome, 'cancelled') end as state
    from analyses left join tasks on analysis_id = analyses.id where ${condition}`;
}

export async function listAnalyses(
  db: Db,
  actor: Actor,
  incidentId: number,
  page: PageRequest,
): Promise<Page<AnalysisRow>> {
  await findIncident(db, actor, incidentId);
  const condition = sql`incident_id = ${incidentId} ${newestFirst(sql`analyses.id`, page)}`;
  return toPage(await selectAnalyses(db, condition), page);
}

/** For event rules: an incident gets one analysis, however many alarms join it. The first request is used. */
export async function requestFirstAnalyses(
  tx: Db,
  requests: (AnalysisOptions & { incidentId: number })[],
): Promise<void> {
  if (requests.length === 0) return;
  const requested = await tx.run`
    insert into analyses (incident_id, depth, prompt, comment)
    select * from jsonb_to_recordset(${json(requests)})
      as wish("incidentId" integer, depth text, prompt text, comment boolean)
    where not exists (select from analyses where incident_id = "incidentId")
    on conflict do nothing`;
  if (requested > 0) await wake(tx, 'analyses', EVERYTHING);
}

/** A user's request. It replaces any analysis of the incident that is still waiting. */
export async function requestAnalysis(
  { db, actor, redact }: Context,
  incidentId: number,
  { depth, prompt, comment }: AnalysisOptions,
): Promise<{ id: number }> {
  await lockIncidents(db);
  await findIncident(db, actor, incidentId);
  if (!holdsRoot(actor, 'read')) {
    throw new Refusal(
      'forbidden',
      'An analysis can read every object, so only users who can read every object may request one. Chat about the incident instead',
    );
  }
  const earlier = await selectAnalyses(db, sql`incident_id = ${incidentId}`);
  if (earlier.some(({ state }) => state === 'running'))
    throw new Refusal('conflict', `Incident ${incidentId} is being analysed`);

  await recordActivity(db, [{ incidentId, userId: actor.id, type: 'analysis', newValue: 'requested' }]);
  await wake(db, 'analyses', EVERYTHING);
  return db.one<{ id: number }>`
    insert into analyses (incident_id, depth, prompt, comment, requested_by)
    values (${incidentId}, ${depth}, ${await redact(prompt)}, ${comment}, ${actor.id})
    on conflict (incident_id) where started_at is null do update set
      depth = excluded.depth, prompt = excluded.prompt, comment = excluded.comment, requested_by = excluded.requested_by
    returning id`;
}
