import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findObject, inSubtree } from '../../core/estate/objects';
import { canReadScope } from '../../core/estate/read-scope';
import { severity } from '../../core/estate/severity';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { inPeriod, period } from '../../core/store/period';
import { allOf, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';
import { evidenceItem } from '../loop/evidence';
import { notifyOperator } from './notify';
import { operatorVisibleTo } from './operators';

const MAX_HISTORY = 100;

export const observationState = z.enum(['new', 'acknowledged', 'dismissed']);

export const observationView = z.object({
  id,
  operatorId: id,
  operator: z.string(),
  runId: id.nullable(),
  objectId: id.nullable(),
  object: z.string().nullable(),
  severity: severity.describe('The current severity, which is `normal` after a recovery'),
  peakSeverity: severity,
  recoveredAt: timestamp
    .nullable()
    .describe('Set once it has recovered. Its text and evidence still describe the fault'),
  title: z.string().describe("Shows only the observation's number if you may not read the body"),
  body: z.string().nullable().describe('Null unless you can read all that its operator could'),
  evidence: z.array(evidenceItem),
  repeatCount: z.int(),
  state: observationState,
  reviewer: z.string().nullable(),
  reviewReason: z.string().nullable(),
  createdAt: timestamp,
  lastSeenAt: timestamp,
});
export type Observation = z.output<typeof observationView>;

const reportView = observationView
  .pick({ id: true, runId: true, severity: true, title: true, body: true, evidence: true })
  .extend({ time: timestamp });

export const observationDetail = observationView.extend({
  history: z
    .array(reportView)
    .describe(`What was reported, oldest first: the first report and the last ${MAX_HISTORY}`),
});
export type ObservationDetail = z.output<typeof observationDetail>;

export const observationFilter = pageRequest.extend({
  operatorId: id.optional(),
  objectId: id.optional().describe('This object and everything below it'),
  state: observationState.optional(),
  ...period,
});

/** The title, body and evidence of a row, as far as the actor may read them. It needs `may_quote` in scope. */
function visibleTextFor(actor: Actor, table: Sql): Sql {
  // Evidence with no object, such as a list of alarms, could be about anything that the operator could read.
  const evidenceObjects = sql`coalesce(
    nullif(array(select json_array_elements_text(item->'objectIds')::integer), '{}'), observations.sight)`;
  return sql`
    case when may_quote then ${table}.title else 'Observation ' || observations.id end as title,
    case when may_quote then ${table}.body end as body,
    array(select item from json_array_elements(${table}.evidence) as item
      where ${allObjectsAllow(actor, evidenceObjects)}) as evidence`;
}

function mayQuote(actor: Actor): Sql {
  return sql`cross join lateral (select ${canReadScope(actor, sql`observations.sight`)} as may_quote) reader`;
}

export function selectObservations(db: Db, actor: Actor, condition: Sql): Promise<Observation[]> {
  return db.all<Observation>`
    select observations.id, operator_id, run_id, object_id, coalesce(objects.name, object_name) as object, severity,
      greatest(peak_severity, severity) as peak_severity, recovered_at, ${visibleTextFor(actor, sql`observations`)},
      case when ${operatorVisibleTo(actor)} then operators.name else 'Operator ' || operator_id end as operator,
      repeat_count, state, reviewer.name as reviewer, review_reason, observations.created_at, last_seen_at
    from observations join operators on operators.id = operator_id ${mayQuote(actor)}
    left join objects on objects.id = object_id
    left join principals reviewer on reviewer.id = reviewer_id
    where ${allObjectsAllow(actor, sql`observations.guarded_by`)} and ${condition}`;
}

export async function listObservations(
  db: Db,
  actor: Actor,
  filter: z.output<typeof observationFilter>,
): Promise<Page<Observation>> {
  const scope = filter.objectId && (await findObject(db, actor, filter.objectId));
  const condition = allOf(
    filter.operatorId && sql`operator_id = ${filter.operatorId}`,
    scope && inSubtree(scope.id),
    filter.state && sql`state = ${filter.state}`,
    inPeriod(filter, sql`observations.created_at`, sql`last_seen_at`),
  );
  return toPage(
    await selectObservations(db, actor, sql`${condition} ${newestFirst(sql`observations.id`, filter)}`),
    filter,
  );
}

export async function getObservation(
  db: Db,
  actor: Actor,
  observationId: number,
): Promise<ObservationDetail> {
  const [observation] = await selectObservations(db, actor, sql`observations.id = ${observationId}`);
  const reportIds = sql`select id from observation_reports where observation_id = ${observationId}`;
  const history = await db.all<z.output<typeof reportView>>`
    select reports.id, time, reports.run_id, reports.severity, ${visibleTextFor(actor, sql`reports`)}
    from observation_reports reports join observations on observations.id = observation_id ${mayQuote(actor)}
    where reports.id in ((${reportIds} order by id limit 1) union (${reportIds} order by id desc limit ${MAX_HISTORY}))
    order by reports.id`;
  return { ...requireFound(observation, `Observation ${observationId}`), history };
}

export async function reviewObservation(
  { db, actor, redact }: Context,
  { id: observationId, state, reason }: { id: number; state: Observation['state']; reason?: string },
): Promise<void> {
  const before = await getObservation(db, actor, observationId);
  const why = reason ? await redact(reason) : null;
  await db.run`
    update observations set state = ${state}, reviewer_id = ${actor.id}, review_reason = ${why} where id = ${observationId}`;
  if (state === 'dismissed' && before.state !== 'dismissed') {
    const text = `${actor.name} dismissed observation ${observationId} ("${before.title}"). Their reason: ${why ?? 'none given'}`;
    await notifyOperator(db, before.operatorId, text);
  }
}
