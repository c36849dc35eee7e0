import { Refusal } from '../common/errors';
import { pluralize, shorten } from '../common/text';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { json, type Sql, sql } from '../store/sql';
import { MAX_MESSAGE_LENGTH, type NewEvent, raiseEvents } from './events';
import type { FullMessage } from './full-message';
import type { Severity } from './severity';

export const ALARMS_TOPIC = 'alarms';
export const MAX_ALARMS_AT_ONCE = 10_000;
export const MAX_KEY_LENGTH = 512;

export const ALARM_STATES = ['outstanding', 'acknowledged', 'resolved', 'terminated'] as const;
export type AlarmState = (typeof ALARM_STATES)[number];

export const ALARM_EVENTS = {
  raised: 'SYS_ALARM_RAISED',
  escalated: 'SYS_ALARM_ESCALATED',
  cleared: 'SYS_ALARM_CLEARED',
  acknowledged: 'SYS_ALARM_ACKNOWLEDGED',
  resolved: 'SYS_ALARM_RESOLVED',
  terminated: 'SYS_ALARM_TERMINATED',
  handedOver: 'SYS_ALARM_HANDED_OVER',
} as const;

export interface NewAlarm extends FullMessage {
  /** Identifies the problem across all sources. Raising a key that has an active alarm counts as a repeat. */
  key: string;
  source: string;
  objectId: number | null;
  severity: Severity;
  /** The message and the details must already be redacted. */
  message: string;
  details?: Record<string, unknown>;
}

export interface RaisedAlarm {
  id: number;
  key: string;
  change: 'raised' | 'escalated' | 'repeated';
}

type Changed = Pick<NewAlarm, 'key' | 'objectId' | 'severity' | 'message' | keyof FullMessage> & {
  id: number;
};
const CHANGED = sql`alarms.id, alarms.key, alarms.object_id, alarms.severity, alarms.message,
  alarms.full_message, alarms.full_message_scope`;

/** Serializes writes to alarms. Two batches that share keys could otherwise deadlock or both insert. */
export function lockAlarms(tx: Db): Promise<void> {
  return tx.serialize('alarms');
}

/**
 * Returns one entry for each distinct key. If a batch repeats a key, the most severe and latest entry wins.
 */
export async function raiseAlarms(db: Db, alarms: NewAlarm[]): Promise<RaisedAlarm[]> {
  if (alarms.length === 0) return [];
  if (alarms.length > MAX_ALARMS_AT_ONCE) {
    throw new Refusal('too-large', `At most ${pluralize(MAX_ALARMS_AT_ONCE, 'alarm')} can be raised at once`);
  }
  if (alarms.some(({ key }) => key.length > MAX_KEY_LENGTH)) {
    throw new Refusal('invalid', `key: at most ${MAX_KEY_LENGTH} characters`);
  }
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const folded = await fold(tx, alarms);
    await announce(
      tx,
      folded.flatMap((alarm) => (alarm.change === 'repeated' ? [] : [eventFor(alarm, alarm.change)])),
    );
    return folded.map(({ id, key, change }) => ({ id, key, change }));
  });
}

// Not an upsert, which would use up an id for every repeat.
function fold(tx: Db, alarms: NewAlarm[]): Promise<(Changed & RaisedAlarm)[]> {
  const rows = alarms.map((alarm, position) => ({
    ...alarm,
    position,
    message: shorten(alarm.message, MAX_MESSAGE_LENGTH),
    fullMessage: alarm.fullMessage && shorten(alarm.fullMessage, MAX_MESSAGE_LENGTH),
  }));
  return tx.all`
    with given as materialized (
      select distinct on (key) key, position, source, severity, message, coalesce(details, '{}') as details,
        "fullMessage" as full_message, "fullMessageScope" as full_message_scope,
        count(*) over (partition by key) as copies,
        (select id from objects where id = "objectId") as object_id,
        (select id from alarms where active and alarms.key = batch.key) as alarm_id,
        severity > (select severity from alarms where active and alarms.key = batch.key) as escalates
      from jsonb_to_recordset(${json(rows)}) as batch(
        key text, position integer, source text, "objectId" integer, severity severity, message text, details jsonb,
        "fullMessage" text, "fullMessageScope" integer[])
      order by key, severity desc, position desc
    ), repeated as (
      update alarms set
        severity = given.severity, message = given.message, details = given.details,
        full_message = given.full_message, full_message_scope = given.full_message_scope,
        object_id = coalesce(given.object_id, alarms.object_id),
        repeat_count = repeat_count + copies, last_seen_at = now(),
        state = case when escalates then 'outstanding' else state end,
        handler_id = case when escalates then null else handler_id end,
        changed_at = case when escalates then now() else changed_at end
      from given where alarms.id = given.alarm_id
      returning ${CHANGED}, case when escalates then 'escalated' else 'repeated' end as change
    ), raised as (
      insert into alarms (key, source, object_id, severity, message, details, repeat_count, full_message, full_message_scope)
      select key, source, object_id, severity, message, details, copies - 1, full_message, full_message_scope from given
      where alarm_id is null order by position
      returning ${CHANGED}, 'raised' as change
    )
    select * from repeated union all select * from raised`;
}

/** The source has recovered. Returns the ids of the alarms that were active, and are now resolved. */
export function clearAlarms(db: Db, keys: string[]): Promise<number[]> {
  return setAlarmState(db, sql`active and key = any(${keys})`, 'cleared');
}

/** Changes the state of the alarms that meet the condition, and returns their ids. */
export function setAlarmState(
  db: Db,
  condition: Sql,
  change: 'cleared' | Exclude<AlarmState, 'outstanding'>,
  handler?: { id: number; name: string },
): Promise<number[]> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const changed = await tx.all<Changed>`
      update alarms
      set state = ${change === 'cleared' ? 'resolved' : change}, handler_id = ${handler?.id}, changed_at = now()
      where ${condition}
      returning ${CHANGED}`;
    await announce(
      tx,
      changed.map((alarm) => ({
        ...eventFor(alarm, change),
        severity: 'normal',
        details: { by: handler?.name },
      })),
    );
    return changed.map(({ id }) => id);
  });
}

function eventFor(alarm: Changed, change: keyof typeof ALARM_EVENTS): NewEvent {
  const { id, objectId, severity, message, fullMessage, fullMessageScope } = alarm;
  return {
    name: ALARM_EVENTS[change],
    alarmId: id,
    objectId,
    severity,
    message,
    fullMessage,
    fullMessageScope,
  };
}

async function announce(tx: Db, events: NewEvent[]): Promise<void> {
  if (events.length === 0) return;
  await raiseEvents(tx, events);
  await publish(tx, ALARMS_TOPIC);
}
