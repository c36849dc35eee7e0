import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { sql } from '../store/sql';
import { ALARMS_TOPIC, lockAlarms } from './alarms';

/** A condition on `alarms`: a playbook is handling it, so no model needs to look at it. */
export const BEING_HANDLED = sql`coalesce(alarms.handled_until > clock_timestamp(), false)`;

/** Returns the id of an alarm that is being handled, if no other active alarm on its node is more severe. */
export async function findHandledAlarm(db: Db, nodeIds: number[]): Promise<number | undefined> {
  const [alarmId] = await db.column<number>`
    select id from alarms where object_id = any(${nodeIds}) and active and ${BEING_HANDLED} and not exists (
      select from alarms worse where worse.object_id = alarms.object_id and worse.active and worse.severity > alarms.severity)
    limit 1`;
  return alarmId;
}

/**
 * Marks an alarm as being handled, so that nobody is paged for it for this long. The hold ends by itself, so an
 * attempt that is lost still ends in a page. 0 seconds ends it now.
 */
export function holdAlarm(db: Db, alarmId: number, seconds: number): Promise<void> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    await tx.run`update alarms set handled_until = now() + make_interval(secs => ${seconds}) where id = ${alarmId}`;
    await publish(tx, ALARMS_TOPIC);
  });
}
