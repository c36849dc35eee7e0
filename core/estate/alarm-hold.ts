import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { ALARMS_TOPIC, lockAlarms } from './alarms';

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
