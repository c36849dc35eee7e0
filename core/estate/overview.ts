import { z } from 'zod';
import type { Actor } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { id, timestamp, unlisted } from '../common/schemas';
import type { Db } from '../store/db';
import { readSetting } from '../store/settings';
import { allOf, type Sql, sql } from '../store/sql';
import { cause, causeOf } from './causes';
import { MONITORED } from './monitored';
import { findObject, inSubtree, type ObjectRef, objectRef } from './objects';
import { pollInterval, WHY_NOT_POLLED } from './polling';
import { severity } from './severity';
import { joinVisibleSource } from './sources';
import { objectStatus, STATUS, STATUS_IN_BULK } from './status';
import {
  alarmGroup,
  alarmGroups,
  anomalies,
  anomaly,
  CRITICAL_EVENT,
  downNode,
  downNodes,
  eventGroup,
  eventGroups,
  NOT_FROM_POLLING,
  sectionOf,
} from './summaries';

const ITEMS = { summary: 5, full: 30 };

/** A condition on `events`: it does not report an observation that has since recovered, eased or been dismissed. */
const NOT_SETTLED = sql`not exists (
  select from observations
  where events.name = 'SYS_AI_OPERATOR_OBSERVATION' and to_jsonb(observations.id) = events.details->'observationId'
    and (observations.severity <> 'critical' or observations.state = 'dismissed'))`;

const counts = z.record(z.string(), z.int());

export const overviewRequest = z.object({
  scope: objectRef.optional().describe('A node or container'),
  minSeverity: severity.default('major').describe('Of the alarms to list'),
  eventMinutes: unlisted(z.int().min(5).max(1440).default(60)),
  detail: z.enum(['summary', 'full']).default('summary'),
});

const fault = z.object({ objectId: id, object: z.string(), summary: z.string(), seenAt: timestamp });
export type Fault = z.output<typeof fault>;

export const overview = z.object({
  nodesByStatus: counts.describe('A node that has a fault, and no alarm, is counted as suspect'),
  activeAlarmsBySeverity: counts,
  nodesDown: sectionOf(downNode),
  alarms: sectionOf(alarmGroup),
  criticalEvents: sectionOf(eventGroup),
  anomalies: sectionOf(anomaly),
  faults: sectionOf(fault).optional().describe('What stored snapshots show to be wrong, if anything'),
});

/** What is broken now. */
export async function operationalStatus(
  db: Db,
  actor: Actor,
  { scope, minSeverity, eventMinutes, detail }: z.output<typeof overviewRequest>,
  faults: Fault[] = [],
): Promise<z.output<typeof overview>> {
  const inScope = allOf(scope && inSubtree((await findObject(db, actor, scope)).id));
  const view = { db, actor, limit: ITEMS[detail] };
  const recent = sql`time > now() - make_interval(mins => ${eventMinutes})`;
  return {
    nodesByStatus: await tally(
      db,
      sql`
        select case when id = any(${faults.map(({ objectId }) => objectId)}) and status in ('normal', 'unknown')
          then 'suspect' else status end
        from (
          select id, (${STATUS_IN_BULK})::text as status from objects
          where class = 'node' and ${pathAllows(actor, sql`path`)} and ${inScope}) nodes`,
    ),
    activeAlarmsBySeverity: await tally(
      db,
      sql`select severity from alarms ${joinVisibleSource(actor, sql`object_id`)} where active and ${MONITORED} and ${inScope}`,
    ),
    nodesDown: await downNodes(view, inScope),
    alarms: await alarmGroups(
      view,
      allOf(inScope, NOT_FROM_POLLING, sql`active and severity >= ${minSeverity}`),
    ),
    criticalEvents: await eventGroups(view, allOf(inScope, CRITICAL_EVENT, recent, NOT_SETTLED)),
    anomalies: await anomalies(view, inScope),
    ...(faults.length > 0 && {
      faults: {
        total: faults.length,
        truncated: faults.length > view.limit,
        items: faults.slice(0, view.limit),
      },
    }),
  };
}

export const statusExplanation = z.object({
  id,
  name: z.string(),
  status: objectStatus,
  reachability: z
    .object({
      state: z.string(),
      detail: z.string(),
      since: timestamp.nullable(),
      polledAt: timestamp.nullable(),
    })
    .optional()
    .describe('Of a node'),
  consequenceOf: cause.optional(),
  nodesDown: sectionOf(downNode).optional().describe('Of a container'),
  alarms: sectionOf(alarmGroup).describe('The active ones at or below it'),
});
type StatusExplanation = z.output<typeof statusExplanation>;

export async function explainStatus(db: Db, actor: Actor, ref: ObjectRef): Promise<StatusExplanation> {
  const object = await findObject(db, actor, ref);
  const { status } = await db.one<Pick<StatusExplanation, 'status'>>`
    select ${STATUS} as status from objects where id = ${object.id}`;
  const view = { db, actor, limit: ITEMS.full };
  const isContainer = object.class === 'container';
  return {
    id: object.id,
    name: object.name,
    status,
    reachability: object.class === 'node' ? await reachabilityOf(db, object.id) : undefined,
    consequenceOf:
      object.class === 'node' && status === 'critical' ? await causeOf(db, actor, object.id) : undefined,
    nodesDown: isContainer ? await downNodes(view, inSubtree(object.id)) : undefined,
    alarms: await alarmGroups(
      view,
      allOf(sql`active`, inSubtree(object.id), isContainer && NOT_FROM_POLLING),
    ),
  };
}

async function reachabilityOf(db: Db, nodeId: number): Promise<StatusExplanation['reachability']> {
  const unpolled = (await readSetting(db, pollInterval)) === 0 ? 'polling is turned off' : 'not polled yet';
  return db.one`
    select coalesce(state, 'unknown') as state, since, polled_at,
      coalesce('not polled, as ' || ${WHY_NOT_POLLED}, detail, ${unpolled}) as detail
    from objects left join reachability on node_id = id where id = ${nodeId}`;
}

export const estateCounts = z.object({
  objectsByClass: counts,
  alarmsByState: counts,
  eventsOfTheLastDay: counts,
  pollIntervalSeconds: z.int(),
  oldestPoll: timestamp.nullable().describe('Older than the interval when polling lags'),
});

export async function countEstate(db: Db, actor: Actor): Promise<z.output<typeof estateCounts>> {
  const visible = joinVisibleSource(actor, sql`object_id`);
  const { oldestPoll } = await db.one<{ oldestPoll: Date | null }>`
    select min(polled_at) as oldest_poll from reachability ${joinVisibleSource(actor, sql`node_id`)}`;
  return {
    objectsByClass: await tally(db, sql`select class from objects where ${pathAllows(actor, sql`path`)}`),
    alarmsByState: await tally(db, sql`select state from alarms ${visible}`),
    eventsOfTheLastDay: await tally(
      db,
      sql`select severity from events ${visible} where time > now() - interval '1 day'`,
    ),
    pollIntervalSeconds: await readSetting(db, pollInterval),
    oldestPoll,
  };
}

/** How often each value occurs in a query of one column. */
async function tally(db: Db, values: Sql): Promise<Record<string, number>> {
  const rows = await db.all<{ value: string; count: number }>`
    select value, count(*) from (${values}) as listed(value) group by value order by value`;
  return Object.fromEntries(rows.map(({ value, count }) => [value, count]));
}
