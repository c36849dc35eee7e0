import type { Actor } from '../access/actor';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { BEING_HANDLED } from './alarm-hold';
import { ALARM_EVENTS } from './alarms';
import { MONITORED } from './monitored';
import { NODE_DOWN, NODE_UP } from './reachability';
import { joinVisibleSource } from './sources';
import {
  type AlarmGroup,
  ANOMALY_DETECTED,
  ANOMALY_ENDED,
  alarmGroups,
  CRITICAL_EVENT,
  type DownNode,
  downNodes,
  type EventGroup,
  eventGroups,
  NOT_FROM_POLLING,
  type SummarySection,
} from './summaries';

const ITEMS_IN_A_SECTION = 20;
const WORSENED = [ALARM_EVENTS.raised, ALARM_EVENTS.escalated, ALARM_EVENTS.handedOver];
const ENDED = [ALARM_EVENTS.cleared, ALARM_EVENTS.resolved, ALARM_EVENTS.terminated];

/** A position in the event log, stored as text: a Postgres snapshot and the time at which it was taken. */
export type Cursor = string;

interface Digest {
  /** Nodes that went down and are still down. A node that came back is only in `nodesUp`. */
  nodesDown: SummarySection<DownNode>;
  /** Raised or escalated, and still active. */
  alarms: SummarySection<AlarmGroup>;
  nodesUp: SummarySection<EventGroup>;
  /** Cleared by their source, or resolved or terminated by a person. */
  alarmsEnded: SummarySection<AlarmGroup>;
  criticalEvents: SummarySection<EventGroup>;
  anomalies: SummarySection<EventGroup>;
  anomaliesEnded: SummarySection<EventGroup>;
}

export interface Changes {
  cursor: Cursor;
  digest: Digest;
  empty: boolean;
  /** The objects that the digest names. */
  objectIds: number[];
}

export async function currentCursor(db: Db): Promise<Cursor> {
  const { cursor } = await db.one<{ cursor: Cursor }>`
    select pg_current_snapshot() || '@' || (to_json(clock_timestamp()) #>> '{}') as cursor`;
  return cursor;
}

/**
 * In a series of calls, each event appears exactly once, however late it commits. No cursor means the last
 * hour.
 */
export async function changesSince(db: Db, actor: Actor, since: Cursor | null): Promise<Changes> {
  const cursor = await currentCursor(db);
  const fresh = betweenCursors(since, cursor);
  const named = (column: Sql, names: string[]): Sql =>
    sql`(select ${column} from events where events.name = any(${names}) and ${fresh})`;

  const view = { db, actor, limit: ITEMS_IN_A_SECTION };
  const alarmsThat = (names: string[]): Sql =>
    sql`${NOT_FROM_POLLING} and alarms.id in ${named(sql`alarm_id`, names)}`;
  const digest: Digest = {
    nodesDown: await downNodes(view, sql`node_id in ${named(sql`object_id`, [NODE_DOWN])}`),
    alarms: await alarmGroups(view, sql`active and not ${BEING_HANDLED} and ${alarmsThat(WORSENED)}`),
    nodesUp: await eventGroups(view, sql`events.name = ${NODE_UP} and ${fresh}`),
    alarmsEnded: await alarmGroups(view, alarmsThat(ENDED)),
    criticalEvents: await eventGroups(view, sql`${CRITICAL_EVENT} and ${fresh}`),
    anomalies: await eventGroups(view, sql`events.name = ${ANOMALY_DETECTED} and ${fresh}`),
    anomaliesEnded: await eventGroups(view, sql`events.name = ${ANOMALY_ENDED} and ${fresh}`),
  };
  const sections: SummarySection<{ objectId: number | null }>[] = Object.values(digest);
  const items = sections.flatMap((section) => section.items);
  const objectIds = [...new Set(items.flatMap(({ objectId }) => objectId ?? []))];
  return { cursor, digest, empty: items.length === 0, objectIds };
}

/** Whether an alarm that the actor can see became major or critical since the cursor, and is still active. */
export async function hasNewMajorAlarm(db: Db, actor: Actor, since: Cursor | null): Promise<boolean> {
  return (await db.first`select from ${newMajorAlarms(actor, since)} limit 1`) !== undefined;
}

/** Maps each object that has such an alarm at or below it to the id of one of them. */
export async function newMajorAlarmsBelow(
  db: Db,
  actor: Actor,
  since: Cursor | null,
): Promise<Map<number, number>> {
  const rows = await db.all<{ above: number; alarmId: number }>`
    select above, min(alarm_id) as alarm_id from (select alarm_id, path from ${newMajorAlarms(actor, since)}) fresh,
      unnest(path) as above group by above`;
  return new Map(rows.map(({ above, alarmId }) => [above, alarmId]));
}

function newMajorAlarms(actor: Actor, since: Cursor | null): Sql {
  return sql`events ${joinVisibleSource(actor, sql`events.object_id`)}
    where events.name = any(${WORSENED}) and severity >= 'major' and ${MONITORED} and ${afterCursor(since)}
      and (select active and not ${BEING_HANDLED} from alarms where id = alarm_id)`;
}

/** A condition on `events`: committed after one cursor was taken, and before the other. */
export function betweenCursors(since: Cursor | null, until: Cursor): Sql {
  const [snapshot] = until.split('@');
  return sql`${afterCursor(since)} and pg_visible_in_snapshot(xid, ${snapshot})`;
}

/**
 * The snapshot finds events that were written before the cursor but committed after it. The time finds the
 * others, even in a database that was restored to another server, where transaction ids start again.
 */
export function afterCursor(cursor: Cursor | null): Sql {
  if (cursor === null) return sql`time > now() - interval '1 hour'`;
  const [snapshot, time] = cursor.split('@');
  return sql`(time > ${time} or (
    xid >= pg_snapshot_xmin(${snapshot}) and not pg_visible_in_snapshot(xid, ${snapshot})
    and time > ${time}::timestamptz - interval '1 day'))`;
}
