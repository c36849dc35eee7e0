import { afterCursor, betweenCursors, type Cursor, currentCursor } from '../../core/estate/digest';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { EVERYTHING } from '../../temporal/names';

const BATCH = 1000;

interface Progress {
  since: Cursor;
  until: Cursor | null;
  lastId: number | null;
}

/** The time of the oldest event that waits to be processed. The second part of a cursor is its time. */
export const EVENTS_DUE = sql`
  select ${EVERYTHING}::integer as id, (
    select time from events
    where time > split_part(since, '@', 2)::timestamptz and events.id > coalesce(last_id, 0)
    order by time limit 1) as due
  from event_progress`;

/** Rule edits and batches run one at a time, so that a batch sees one policy and no event is in two batches. */
export function lockPolicy(tx: Db): Promise<void> {
  return tx.serialize('event policy');
}

/**
 * Processing starts from now when the first rule is enabled. The cursor is deleted when no rule is enabled any more.
 */
export async function followPolicy(tx: Db): Promise<void> {
  if (await tx.first`select from event_rules where enabled limit 1`) {
    await tx.run`
      insert into event_progress (since) select ${await currentCursor(tx)} where not exists (select from event_progress)`;
    await wake(tx, 'events', EVERYTHING);
  } else {
    await tx.run`delete from event_progress`;
  }
}

async function firstIdAfter(db: Db, since: Cursor): Promise<number | null> {
  const [first = null] = await db.column<number | null>`
    select min(id) from (
      select id from events where ${afterCursor(since)} offset 0 -- or the planner may walk the ids from the oldest event on
    ) fresh`;
  return first;
}

export async function hasEnabledRules(db: Db): Promise<boolean> {
  return (await db.first`select from event_progress`) !== undefined;
}

/**
 * Moves the cursor past the next batch and returns the batch's event ids, or undefined if no event is waiting. All
 * events in a batch have the same depth. Call this before any write in the transaction, or the cursor would count that
 * write as committed.
 */
export async function takeBatch(tx: Db, size = BATCH): Promise<number[] | undefined> {
  const progress = await tx.first<Progress>`select * from event_progress`;
  if (!progress) return undefined;
  const { since } = progress;
  const until = progress.until ?? (await currentCursor(tx));
  const firstId = progress.lastId === null ? await firstIdAfter(tx, since) : progress.lastId + 1;
  if (firstId === null) return undefined;

  const waiting = await tx.all<{ id: number; depth: number }>`
    select id, depth from events where id >= ${firstId} and ${betweenCursors(since, until)} order by id limit ${size + 1}`;
  const end = waiting.findIndex(({ depth }, index) => index === size || depth !== waiting[0]?.depth);
  const ids = waiting.map(({ id }) => id);
  if (end === -1) {
    await tx.run`update event_progress set since = ${until}, until = null, last_id = null`;
    return ids;
  }
  await tx.run`update event_progress set until = ${until}, last_id = ${ids[end - 1]}`;
  return ids.slice(0, end);
}
