import type { Db } from '../store/db';
import { days } from '../store/setting-ranges';
import { defineSetting, readSetting, type Setting } from '../store/settings';
import { type Sql, sql } from '../store/sql';

const eventRetention = defineSetting({
  name: 'Events.RetentionDays',
  description: 'Days for which events are kept. 0 keeps them for ever.',
  schema: days(0),
  default: 90,
});

const alarmRetention = defineSetting({
  name: 'Alarms.RetentionDays',
  description: 'Days for which resolved and terminated alarms are kept. 0 keeps them for ever.',
  schema: days(0),
  default: 180,
});

const ROWS_AT_ONCE = 10_000;

/** Returns how many rows it deleted. An active alarm is never deleted. */
export async function pruneEstate(db: Db): Promise<{ events: number; alarms: number }> {
  return {
    events: await prune(db, sql`events`, eventRetention, (cutoff) => sql`time < ${cutoff}`),
    alarms: await prune(
      db,
      sql`alarms`,
      alarmRetention,
      (cutoff) => sql`not active and changed_at < ${cutoff}`,
    ),
  };
}

/** Deletes in small batches, so that a retry after a timeout has less to do. */
export async function prune(
  db: Db,
  table: Sql,
  retention: Setting<number>,
  expired: (cutoff: Sql) => Sql,
): Promise<number> {
  const keptDays = await readSetting(db, retention);
  if (keptDays === 0) return 0;
  const cutoff = sql`now() - make_interval(days => ${keptDays})`;
  for (let total = 0; ; ) {
    const deleted = await db.run`
      delete from ${table} where id = any(array(
        select id from ${table} where ${expired(cutoff)} limit ${ROWS_AT_ONCE} for update skip locked))`;
    total += deleted;
    if (deleted < ROWS_AT_ONCE) return total;
  }
}
