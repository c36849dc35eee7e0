import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { id, timestamp } from '../../core/common/schemas';
import { joinVisibleSource } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { json, type Sql, sql } from '../../core/store/sql';
import { findIncident } from './views';

export const activityRow = z.object({
  id,
  time: timestamp,
  user: z.string().nullable().describe('Null if Nocturne made the change itself'),
  type: z.enum([
    'created',
    'state',
    'assigned',
    'commented',
    'alarms-linked',
    'alarms-unlinked',
    'merged',
    'analysis',
  ]),
  oldValue: z.string().nullable(),
  newValue: z.string().nullable(),
  alarmIds: z.array(id),
});
type ActivityRow = z.output<typeof activityRow>;

export interface NewActivity
  extends Pick<ActivityRow, 'type'>,
    Partial<Omit<ActivityRow, 'type' | 'id' | 'time' | 'user'>> {
  incidentId: number;
  userId?: number;
}

/** Every change to an incident is recorded here, which also updates its `changedAt`. */
export async function recordActivity(db: Db, entries: NewActivity[]): Promise<void> {
  if (entries.length === 0) return;
  await db.run`
    with recorded as (
      insert into incident_activity (incident_id, user_id, type, old_value, new_value, alarm_ids)
      select * from jsonb_to_recordset(${json(entries)}) as entry(
        "incidentId" integer, "userId" integer, type text, "oldValue" text, "newValue" text, "alarmIds" integer[])
      returning incident_id)
    update incidents set changed_at = now() where id in (select incident_id from recorded)`;
}

/** An entry about alarms lists only the alarms that the actor can see. If there are none, the entry is left out. */
export async function listActivity(
  db: Db,
  actor: Actor,
  incidentId: number,
  page: PageRequest,
  condition: Sql = sql`true`,
): Promise<Page<ActivityRow>> {
  await findIncident(db, actor, incidentId);
  const rows = await db.all<ActivityRow>`
    select id, time, (select name from principals where id = user_id) as user, type, old_value, new_value,
      visible as alarm_ids
    from incident_activity, lateral (select array(
      select alarms.id from alarms ${joinVisibleSource(actor, sql`object_id`)}
      where alarms.id = any(alarm_ids) order by alarms.id) as visible) named
    where incident_id = ${incidentId} and ${condition} and (alarm_ids is null or visible <> '{}') ${newestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}
