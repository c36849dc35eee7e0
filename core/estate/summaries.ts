import { z } from 'zod';
import type { Actor } from '../access/actor';
import { id, timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { ALARM_STATES } from './alarms';
import { allCauses, cause } from './causes';
import { messageFor } from './full-message';
import { MONITORED } from './monitored';
import { NODE_DOWN, REACHABILITY_SOURCE } from './reachability';
import { severity } from './severity';
import { joinVisibleSource, sourceName } from './sources';

export const ANOMALY_DETECTED = 'SYS_ANOMALY_DETECTED';
export const ANOMALY_ENDED = 'SYS_ANOMALY_ENDED';

const ALARMS_IN_A_GROUP = 3;
const MESSAGE_LENGTH = 200;

/** The head of a list that may be long. `total` counts what the whole list would hold. */
export interface SummarySection<Item> {
  total: number;
  truncated: boolean;
  items: Item[];
}

export function sectionOf<Item extends z.ZodType>(item: Item): z.ZodType<SummarySection<z.output<Item>>> {
  return z.object({ total: z.int(), truncated: z.boolean(), items: z.array(item) });
}

/**
 * Who a summary is for, and how many items each section may have. Objects that are unmanaged or in
 * maintenance are left out.
 */
export interface SummaryOptions {
  db: Db;
  actor: Actor;
  limit: number;
}

const source = z.object({ objectId: id.nullable(), object: z.string().nullable() });

export const downNode = z.object({
  objectId: id,
  object: z.string(),
  since: timestamp,
  detail: z.string(),
  consequenceOf: cause.optional(),
});
export type DownNode = z.output<typeof downNode>;

export const alarmGroup = source.extend({
  count: z.int(),
  worst: z.array(z.object({ id, severity, state: z.enum(ALARM_STATES), message: z.string() })),
});
export type AlarmGroup = z.output<typeof alarmGroup>;

export const eventGroup = source.extend({
  name: z.string(),
  count: z.int(),
  lastId: z.int(),
  lastTime: timestamp,
  message: z.string(),
});
export type EventGroup = z.output<typeof eventGroup>;

export const anomaly = source.extend({
  metricId: id,
  metric: z.string(),
  since: timestamp,
  reason: z.string(),
});
type Anomaly = z.output<typeof anomaly>;

/** Leaves out polling alarms, for summaries that already list the nodes that are down. */
export const NOT_FROM_POLLING = sql`source <> ${REACHABILITY_SOURCE}`;

/** Critical events that do not already appear as an alarm or a down node. An incident only repeats what opened it. */
export const CRITICAL_EVENT = sql`severity = 'critical' and alarm_id is null
  and events.name not in (${NODE_DOWN}, 'SYS_INCIDENT_OPENED')`;

/** Causes before their consequences, and then the longest down first. */
export async function downNodes(
  { db, actor, limit }: SummaryOptions,
  condition: Sql,
): Promise<SummarySection<DownNode>> {
  const causes = await allCauses(db, actor);
  const rows = await db.all<Counted<DownNode>>`
    select node_id as object_id, name as object, since, detail, count(*) over () as total
    from reachability ${joinVisibleSource(actor, sql`node_id`)}
    where state = 'down' and ${MONITORED} and ${condition} /* After a poll, detail is not null. */
    order by node_id = any(${[...causes.keys()]}), since, node_id limit ${limit}`;
  return toSection(rows.map((row) => ({ ...row, consequenceOf: causes.get(row.objectId) })));
}

/** A group for each object, the worst first. Alarms without an object form one group. */
export async function alarmGroups(
  { db, actor, limit }: SummaryOptions,
  condition: Sql,
): Promise<SummarySection<AlarmGroup>> {
  const rows = await db.all<Counted<AlarmGroup>>`
    with groups as (
      select object_id, ${sourceName(sql`object_id`)} as object, count(*), count(*) over () as total,
        row_number() over (order by max(severity) desc, max(alarms.id) desc) as place,
        (array_agg(alarms.id order by severity desc, alarms.id desc))[:${ALARMS_IN_A_GROUP}] as worst_ids
      from alarms ${joinVisibleSource(actor, sql`object_id`)}
      where ${MONITORED} and ${condition}
      group by object_id, objects.id
      order by place limit ${limit}
    )
    select object_id, object, count, total, array(
      select json_build_object('id', id, 'severity', severity, 'state', state, 'message', left(${messageFor(actor)}, ${MESSAGE_LENGTH}))
      from alarms where id = any(worst_ids) order by severity desc, id desc) as worst
    from groups order by place`;
  return toSection(rows);
}

/** A group for each object and event name, the latest first. */
export async function eventGroups(
  { db, actor, limit }: SummaryOptions,
  condition: Sql,
): Promise<SummarySection<EventGroup>> {
  const rows = await db.all<Counted<EventGroup>>`
    with groups as (
      select object_id, ${sourceName(sql`object_id`)} as object, events.name, count(*), count(*) over () as total,
        max(events.id) as last_id
      from events ${joinVisibleSource(actor, sql`object_id`)}
      where ${MONITORED} and ${condition}
      group by object_id, objects.id, events.name
      order by last_id desc limit ${limit}
    )
    select groups.*, time as last_time, left(${messageFor(actor)}, ${MESSAGE_LENGTH}) as message
    from groups join events on events.id = last_id order by last_id desc`;
  return toSection(rows);
}

/** The metrics that are anomalous now, the latest first. */
export async function anomalies(
  { db, actor, limit }: SummaryOptions,
  condition: Sql,
): Promise<SummarySection<Anomaly>> {
  const rows = await db.all<Counted<Anomaly>>`
    select node_id as object_id, objects.name as object, metrics.id as metric_id, metrics.name as metric,
      anomalous_since as since, anomaly as reason, count(*) over () as total
    from metrics ${joinVisibleSource(actor, sql`node_id`)}
    where anomaly is not null /* Then anomalous_since is not null either. */ and ${MONITORED} and ${condition}
    order by since desc, metrics.id limit ${limit}`;
  return toSection(rows);
}

type Counted<Item> = Item & { total: number };

function toSection<Item>(rows: Counted<Item>[]): SummarySection<Item> {
  const total = rows[0]?.total ?? 0;
  return { total, truncated: total > rows.length, items: rows.map(({ total: _, ...item }) => item as Item) };
}
