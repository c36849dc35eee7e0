import { z } from 'zod';
import type { Plan } from '../../temporal/names';
import type { Actor } from '../access/actor';
import { objectAllows } from '../access/visibility';
import { Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, type Sql, sql } from '../store/sql';
import { ALARM_EVENTS, ALARMS_TOPIC, lockAlarms } from './alarms';
import { type NewEvent, raiseEvent, raiseEvents } from './events';
import { MONITORED } from './monitored';
import { findObject, inSubtree, objectRef } from './objects';
import { NODE_DOWN } from './reachability';
import { joinVisibleSource } from './sources';

const state = z.enum(['scheduled', 'active', 'ended']);

export const maintenanceWindow = z.object({
  id,
  objectId: id,
  object: z.string(),
  reason: z.string(),
  user: z.string().nullable(),
  state,
  startsAt: timestamp,
  endsAt: timestamp,
  mayEnd: z.boolean().describe('The caller has "control" of its object'),
});
type Window = z.output<typeof maintenanceWindow>;

export const newWindow = z.object({
  object: objectRef.describe('A node, or a container with all below it'),
  reason: z.string().trim().min(1).max(500),
  minutes: z
    .int()
    .min(1)
    .max(90 * 1440)
    .describe('It always ends, so that it cannot be forgotten'),
  startAt: z.iso.datetime({ offset: true }).optional().describe('Now when left out'),
});

export const windowFilter = pageRequest.extend({
  object: objectRef.optional().describe('Those that cover this object, or lie below it'),
  state: state.optional().describe('Scheduled and active ones when left out'),
});

/** The unfinished windows, and when each next changes. */
export const MAINTENANCE_DUE = sql`
  select id, case state when 'scheduled' then starts_at else ends_at end as due from maintenance where state <> 'ended'`;

function selectWindows(db: Db, actor: Actor, condition: Sql): Promise<Window[]> {
  return db.all<Window>`
    select maintenance.id, object_id, objects.name as object, reason, state, starts_at, ends_at,
      ${objectAllows(actor, sql`object_id`, 'control')} as may_end,
      (select name from principals where id = user_id) as "user"
    from maintenance ${joinVisibleSource(actor, sql`object_id`)} where ${condition}`;
}

export async function listWindows(
  db: Db,
  actor: Actor,
  filter: z.output<typeof windowFilter>,
): Promise<Page<Window>> {
  const object = filter.object && (await findObject(db, actor, filter.object));
  const condition = allOf(
    filter.state ? sql`state = ${filter.state}` : sql`state <> 'ended'`,
    object && sql`object_id = any(${object.path}) or ${inSubtree(object.id)}`,
  );
  return toPage(
    await selectWindows(db, actor, sql`${condition} ${newestFirst(sql`maintenance.id`, filter)}`),
    filter,
  );
}

export async function getWindow(db: Db, actor: Actor, windowId: number): Promise<Window> {
  return requireFound(
    (await selectWindows(db, actor, sql`maintenance.id = ${windowId}`))[0],
    `Maintenance window ${windowId}`,
  );
}

/** The reason must already be redacted. */
export async function startMaintenance(
  tx: Db,
  actor: Actor,
  { object, reason, minutes, startAt }: z.output<typeof newWindow>,
): Promise<Window> {
  const { id: objectId } = await findObject(tx, actor, object, 'control');
  const [windowId] = await tx.column<number>`
    insert into maintenance (object_id, user_id, reason, starts_at, ends_at)
    select ${objectId}, ${actor.id}, ${reason}, begins, begins + make_interval(mins => ${minutes})
    from coalesce(${startAt}::timestamptz, now()) as begins where begins + make_interval(mins => ${minutes}) > now()
    returning id`;
  if (!windowId) throw new Refusal('invalid', 'startAt: the window would already be over');
  await advanceMaintenance(tx, windowId);
  await wake(tx, 'maintenance', windowId);
  return getWindow(tx, actor, windowId);
}

/** Ends a window now, or calls off one that has not begun. */
export async function endMaintenance(tx: Db, actor: Actor, windowId: number): Promise<Window> {
  await lockAlarms(tx);
  await tx.run`update maintenance set ends_at = now() where id = ${windowId} and state <> 'ended'`;
  await advanceMaintenance(tx, windowId);
  await wake(tx, 'maintenance', windowId);
  return getWindow(tx, actor, windowId);
}

/** Updates a window's state to match the current time, and returns when to check again. */
export function advanceMaintenance(db: Db, windowId: number): Promise<Plan> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const window = await tx.first<Omit<Window, 'object' | 'user' | 'mayEnd'> & { due: Window['state'] }>`
      select *, case when ends_at <= now() then 'ended' when starts_at <= now() then 'active' else 'scheduled' end as due
      from maintenance where id = ${windowId} and state <> 'ended' for no key update`;
    if (!window) return { kind: 'end' };

    const { objectId, reason, due } = window;
    await tx.run`update maintenance set state = ${due} where id = ${windowId} and state <> ${due}`;
    if (due !== window.state && (due === 'active' || window.state === 'active')) {
      const name = due === 'active' ? 'SYS_MAINTENANCE_MODE_ENTERED' : 'SYS_MAINTENANCE_MODE_LEFT';
      await raiseEvent(tx, { name, severity: 'normal', objectId, message: reason });
      if (due === 'ended') await releaseAlarms(tx, objectId);
      await publish(tx, ALARMS_TOPIC);
    }
    if (due === 'ended') return { kind: 'end' };
    return {
      kind: 'wait',
      waitMs: (due === 'active' ? window.endsAt : window.startsAt).getTime() - Date.now(),
    };
  });
}

/**
 * Raises new events for alarms that are still active, so that operators, agents and rules treat them as new.
 */
async function releaseAlarms(tx: Db, objectId: number): Promise<void> {
  const released = sql`${inSubtree(objectId)} and ${MONITORED}`;
  const events = await tx.all<NewEvent>`
    select ${ALARM_EVENTS.raised}::text as name, severity, object_id, alarms.id as alarm_id, message,
      full_message, full_message_scope
    from alarms join objects on objects.id = object_id where active and state = 'outstanding' and ${released}
    union all
    select ${NODE_DOWN}, 'critical', node_id, null, 'Still down after maintenance', null, null
    from reachability join objects on objects.id = node_id where state = 'down' and ${released}`;
  await raiseEvents(tx, events);
}
