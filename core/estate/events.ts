import { z } from 'zod';
import type { Actor } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { id, timestamp } from '../common/schemas';
import { shorten } from '../common/text';
import type { Db } from '../store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, json, type Sql, sql } from '../store/sql';
import { type FullMessage, messageFor } from './full-message';
import { findObject, holdsRoot, inSubtree, ROOT_ID } from './objects';
import { type Severity, severity } from './severity';
import { joinVisibleSource, sourceName } from './sources';

export const MAX_MESSAGE_LENGTH = 2000;

export interface NewEvent extends FullMessage {
  /** Such as SYS_NODE_DOWN. */
  name: string;
  severity: Severity;
  /** Without an object, only users who can read the root container see the event. */
  objectId?: number | null;
  alarmId?: number;
  /** The message and the details must already be redacted. */
  message: string;
  details?: Record<string, unknown>;
}

export async function raiseEvent(db: Db, event: NewEvent): Promise<number> {
  const [eventId] = await raiseEvents(db, [event]);
  return eventId as number;
}

/** An event whose object was deleted meanwhile is stored without an object. */
export async function raiseEvents(db: Db, events: NewEvent[]): Promise<number[]> {
  if (events.length === 0) return [];
  const rows = events.map((event) => ({ ...event, message: shorten(event.message, MAX_MESSAGE_LENGTH) }));
  return db.column<number>`
    insert into events (name, severity, object_id, alarm_id, message, details, full_message, full_message_scope)
    select name, severity, (select id from objects where id = "objectId" for key share), "alarmId",
      message, coalesce(details, '{}'), "fullMessage", "fullMessageScope"
    from jsonb_to_recordset(${json(rows)})
      as given(name text, severity severity, "objectId" integer, "alarmId" integer, message text, details jsonb,
        "fullMessage" text, "fullMessageScope" integer[])
    returning id`;
}

export const eventRow = z.object({
  id: z.int(),
  time: timestamp,
  name: z.string(),
  severity,
  objectId: id.nullable(),
  object: z.string().nullable(),
  alarmId: id.nullable(),
  message: z.string(),
  details: z.record(z.string(), z.unknown()),
});
export type EventRow = z.output<typeof eventRow>;

export const eventFilter = pageRequest.extend({
  objectId: id.optional().describe('This object and everything below it'),
  alarmId: id.optional(),
  name: z.string().max(255).optional(),
  minSeverity: severity.optional(),
  since: z.iso.datetime({ offset: true }).optional(),
});

const MAX_OBJECTS_NAMED = 2000;

/**
 * A small set of objects is listed by id, so that Postgres can use the index instead of scanning all events.
 */
async function aboutObjectsIn(db: Db, actor: Actor, scopeId: number): Promise<Sql> {
  if (scopeId === ROOT_ID && holdsRoot(actor, 'read')) return sql`true`;
  const objectIds = await db.column<number>`
    with visible as materialized (select id from objects where ${inSubtree(scopeId)} and ${pathAllows(actor, sql`path`)})
    select id from visible limit ${MAX_OBJECTS_NAMED + 1}`;
  return objectIds.length > MAX_OBJECTS_NAMED
    ? inSubtree(scopeId)
    : sql`object_id = any(${objectIds}::integer[])`;
}

export async function listEvents(
  db: Db,
  actor: Actor,
  filter: z.output<typeof eventFilter>,
): Promise<Page<EventRow>> {
  const scope = filter.objectId && (await findObject(db, actor, filter.objectId));
  const rows = await db.all<EventRow>`
    select events.id, time, events.name, severity, object_id, ${sourceName(sql`object_id`)} as object, alarm_id,
      ${messageFor(actor)} as message, details
    from events ${joinVisibleSource(actor, sql`object_id`)}
    where ${allOf(
      await aboutObjectsIn(db, actor, scope ? scope.id : ROOT_ID),
      filter.alarmId && sql`alarm_id = ${filter.alarmId}`,
      filter.name && sql`lower(events.name) = lower(${filter.name})`,
      filter.minSeverity && sql`severity >= ${filter.minSeverity}`,
      filter.since && sql`time >= ${filter.since}`,
    )} ${newestFirst(sql`events.id`, filter)}`;
  return toPage(rows, filter);
}
