import { DatabaseError } from 'pg';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { maxMegabytes, retentionDays } from './settings';

const IDS_A_SEGMENT = 10_000_000;
const SEGMENTS_IN_THE_LIMIT = 10;
const MEGABYTE = 1024 * 1024;
const TABLES = ['log_lines', 'log_blocks', 'log_groups'];
const LOCK_NOT_AVAILABLE = '55P03';

export const WRITERS = 'log writers';

const BYTES = sql`(
  select coalesce(sum(pg_total_relation_size(to_regclass(name || '_' || id))), 0) from unnest(${TABLES}::text[]) as name)`;

export interface Segment {
  id: number;
  lastId: number;
  indexedId: number;
}

/** The newest segment, and whether `count` more lines belong in it. */
export async function newestSegment(
  tx: Db,
  count: number,
): Promise<(Segment & { hasRoom: boolean }) | undefined> {
  const maxBytes = (await readSetting(tx, maxMegabytes)) * MEGABYTE;
  return tx.first`
    select id, last_id, indexed_id, opened_at > now() - interval '1 day'
      and last_id + ${count} < (id + 1) * ${IDS_A_SEGMENT}::bigint
      and ${BYTES} < ${maxBytes}::bigint / ${SEGMENTS_IN_THE_LIMIT} as has_room
    from (select * from log_segments order by id desc limit 1) newest`;
}

export async function openSegment(tx: Db): Promise<Segment> {
  const { id } = await tx.one<{
    id: number;
  }>`insert into log_segments (last_id, indexed_id) values (0, 0) returning id`;
  const from = id * IDS_A_SEGMENT;
  for (const table of TABLES) {
    // Attaching, unlike `partition of`, does not wait for readers.
    await tx.runScript(`create table ${table}_${id} (like ${table} including all);
      alter table ${table} attach partition ${table}_${id} for values from (${from}) to (${from + IDS_A_SEGMENT})`);
  }
  await tx.run`update log_segments set last_id = ${from}, indexed_id = ${from} where id = ${id}`;
  return { id, lastId: from, indexedId: from };
}

/** Drops the segments that are too old, and the oldest of those that take too much space. */
export async function pruneLogs(db: Db): Promise<void> {
  const days = await readSetting(db, retentionDays);
  const maxBytes = (await readSetting(db, maxMegabytes)) * MEGABYTE;
  const expired = sql`
    select id from (
      select id, written_at, sum(${BYTES}) over newer as bytes, row_number() over newer as place
      from log_segments window newer as (order by id desc)) segments
    where written_at < now() - make_interval(days => ${days}) or (bytes > ${maxBytes} and place > 1)`;
  if (!(await db.first`${expired}`)) return;
  try {
    await db.transaction(async (tx) => {
      await tx.serialize(WRITERS);
      // Intake is blocked while this waits for its lock. Behind a long reader, such as a backup, give up until the next
      // round.
      await tx.run`set local lock_timeout = '2s'`;
      for (const id of await tx.column<number>`delete from log_segments where id in (${expired}) returning id`) {
        await tx.runScript(`drop table ${TABLES.map((table) => `${table}_${id}`).join(', ')}`);
      }
    });
  } catch (error) {
    if (!(error instanceof DatabaseError && error.code === LOCK_NOT_AVAILABLE)) throw error;
  }
}

export async function measureLogs(
  db: Db,
): Promise<{ lines: number; megabytes: number; oldest: Date | null }> {
  return db.one`
    select coalesce(sum(last_id % ${IDS_A_SEGMENT}), 0)::bigint as lines,
      ceil(coalesce(sum(${BYTES}), 0) / ${MEGABYTE})::bigint as megabytes, min(opened_at) as oldest
    from log_segments`;
}
