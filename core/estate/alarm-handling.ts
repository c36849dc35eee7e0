import { z } from 'zod';
import type { Actor, ObjectRight } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { inPeriod, period } from '../store/period';
import { allOf, type Sql, sql } from '../store/sql';
import { ALARM_STATES, type AlarmState, lockAlarms, setAlarmState } from './alarms';
import { messageFor } from './full-message';
import { MONITORED } from './monitored';
import { type EstateObject, findObject, inSubtree, objectRef, ROOT_ID } from './objects';
import { mayReadComment, readScopeSql } from './read-scope';
import { severity } from './severity';
import { joinVisibleSource, sourceName } from './sources';

const MAX_COMMENTS = 200;

export const alarmRow = z.object({
  id,
  severity,
  state: z.enum(ALARM_STATES),
  objectId: id.nullable(),
  object: z.string().nullable().describe('Null when the alarm matches no object'),
  message: z.string(),
  source: z.string(),
  repeatCount: z.int(),
  stale: z.boolean().describe('Its sender has stopped repeating it, so it may have ended'),
  silenced: z.boolean().describe('Silenced or inhibited in Alertmanager'),
  suppressed: z.boolean().describe('Its object is in maintenance, or is unmanaged'),
  createdAt: timestamp,
  lastSeenAt: timestamp,
  endedAt: timestamp.nullable().describe('When it was resolved or terminated'),
  mayHandle: z.boolean().describe('The caller has "control" of its object'),
});
type AlarmRow = z.output<typeof alarmRow>;

const comment = z.object({
  id,
  author: z.string().nullable(),
  runId: id.nullable().describe('Set when a model wrote it'),
  text: z.string(),
  createdAt: timestamp,
});
type Comment = z.output<typeof comment>;

export const alarmDetails = alarmRow.extend({
  key: z.string(),
  details: z.record(z.string(), z.unknown()),
  changedAt: timestamp,
  handledBy: z.string().nullable().describe('The person who put it in this state'),
  comments: z.array(comment),
});
type AlarmDetails = z.output<typeof alarmDetails>;

export const alarmFilter = pageRequest.extend({
  scope: objectRef.optional().describe('A node or container'),
  state: z.enum(['active', 'suppressed', 'all', ...ALARM_STATES]).default('active'),
  minSeverity: severity.optional(),
  text: z.string().max(255).optional().describe('Part of the message'),
  ...period,
});

const STATE_FILTERS: Record<string, Sql> = {
  active: sql`active and ${MONITORED}`,
  suppressed: sql`active and not ${MONITORED}`,
  all: sql`true`,
};

function rowFor(actor: Actor): Sql {
  return sql`alarms.id, severity, state, object_id, ${sourceName(sql`object_id`)} as object, ${messageFor(actor)} as message, source,
    repeat_count, stale, silenced, active and not ${MONITORED} as suppressed, alarms.created_at, last_seen_at,
    case when not active then changed_at end as ended_at,
    ${pathAllows(actor, sql`path`, 'control')} as may_handle`;
}

export async function listAlarms(
  db: Db,
  actor: Actor,
  filter: z.output<typeof alarmFilter>,
): Promise<Page<AlarmRow>> {
  const { state, minSeverity, text } = filter;
  const scope = filter.scope && (await findObject(db, actor, filter.scope));
  const rows = await db.all<AlarmRow>`
    select ${rowFor(actor)} from alarms ${joinVisibleSource(actor, sql`object_id`)}
    where ${allOf(
      scope && inSubtree(scope.id),
      STATE_FILTERS[state] ?? sql`state = ${state}`,
      inPeriod(filter, sql`alarms.created_at`, sql`case when active then 'infinity' else changed_at end`),
      minSeverity && sql`severity >= ${minSeverity}`,
      text && sql`strpos(lower(${messageFor(actor)}), lower(${text})) > 0`,
    )} ${newestFirst(sql`alarms.id`, filter)}`;
  return toPage(rows, filter);
}

/** An alarm with the object whose rights govern it: its own, or the root container. */
export async function findAlarm(
  db: Db,
  actor: Actor,
  alarmId: number,
  right: ObjectRight = 'read',
): Promise<{ alarm: Omit<AlarmDetails, 'comments'>; object: EstateObject }> {
  const row = await db.first<Omit<AlarmDetails, 'comments'>>`
    select ${rowFor(actor)}, key, details, changed_at, (select name from principals where id = handler_id) as handled_by
    from alarms ${joinVisibleSource(actor, sql`object_id`)}
    where alarms.id = ${alarmId}`;
  const alarm = requireFound(row, `Alarm ${alarmId}`);
  return { alarm, object: await findObject(db, actor, alarm.objectId ?? ROOT_ID, right) };
}

export async function getAlarm(db: Db, actor: Actor, alarmId: number): Promise<AlarmDetails> {
  const { alarm } = await findAlarm(db, actor, alarmId);
  const comments = await db.all<Comment>`
    select id, (select name from principals where id = author_id) as author, run_id, text, created_at
    from alarm_comments
    where alarm_id = ${alarmId} and ${mayReadComment(actor)}
    order by id`;
  return { ...alarm, comments };
}

/** States only move forward. Asking for the current state changes nothing. */
export function handleAlarm(
  db: Db,
  actor: Actor,
  alarmId: number,
  state: Exclude<AlarmState, 'outstanding'>,
): Promise<void> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const { alarm } = await findAlarm(tx, actor, alarmId, 'control');
    if (ALARM_STATES.indexOf(alarm.state) > ALARM_STATES.indexOf(state)) {
      throw new Refusal('conflict', `Alarm ${alarmId} is already ${alarm.state}`);
    }
    await setAlarmState(tx, sql`id = ${alarmId} and state <> ${state}`, state, actor);
  });
}

/** The text must already be redacted. */
export async function addAlarmComment(
  db: Db,
  actor: Actor,
  { alarmId, text, runId }: { alarmId: number; text: string; runId?: number },
): Promise<{ id: number }> {
  await findAlarm(db, actor, alarmId);
  const added = await db.first<{ id: number }>`
    insert into alarm_comments (alarm_id, author_id, run_id, sight, text)
    select ${alarmId}, ${actor.id}, ${runId}, ${readScopeSql(actor.id, runId)}, ${text}
    where (select count(*) from alarm_comments where alarm_id = ${alarmId}) < ${MAX_COMMENTS}
    returning id`;
  if (!added) throw new Refusal('too-large', `An alarm holds ${MAX_COMMENTS} comments at most`);
  return added;
}
