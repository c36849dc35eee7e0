import type { Db } from '../store/db';
import { json, sql } from '../store/sql';
import type { NewLine } from './line';
import { newestSegment, openSegment, type Segment, WRITERS } from './segments';
import { patternOf } from './templates';

export const LINES_A_BLOCK = 1000;

/** What a search for text looks at. */
export const SEARCHED = sql`concat_ws(' ', host, app, code, message)`;

/** Stores the lines under consecutive ids, and returns the first. */
export function storeLines(db: Db, lines: NewLine[]): Promise<number> {
  const rows = json(lines.map((line, place) => ({ place, pattern: patternOf(line), ...line })));
  return db.transaction(async (tx) => {
    await tx.serialize(WRITERS);
    const segment = await segmentFor(tx, lines.length);
    const firstId = segment.lastId + 1;
    await tx.run`
      insert into log_lines
      select ${firstId}::bigint + place, to_timestamp("receivedAt" / 1000), "objectId", pattern, severity, log, sender,
        host, facility, app, code, reported, message, details
      from json_to_recordset(${rows}) as given(place integer, "receivedAt" float8, "objectId" integer, pattern integer,
        severity smallint, log text, sender text, host text, facility text, app text, code text, reported text,
        message text, details jsonb)`;
    const lastId = segment.lastId + lines.length;
    const indexedId = lastId - ((lastId - segment.indexedId) % LINES_A_BLOCK);
    await indexLines(tx, segment.indexedId, indexedId);
    await tx.run`
      update log_segments set last_id = ${lastId}, indexed_id = ${indexedId}, written_at = now() where id = ${segment.id}`;
    return firstId;
  });
}

async function segmentFor(tx: Db, count: number): Promise<Segment> {
  const newest = await newestSegment(tx, count);
  if (newest?.hasRoom) return newest;
  if (newest) {
    await indexLines(tx, newest.indexedId, newest.lastId);
    await tx.run`update log_segments set indexed_id = last_id where id = ${newest.id}`;
  }
  return openSegment(tx);
}

async function indexLines(tx: Db, afterId: number, lastId: number): Promise<void> {
  for (let first = afterId + 1; first <= lastId; first += LINES_A_BLOCK) {
    const last = Math.min(first + LINES_A_BLOCK - 1, lastId);
    await tx.run`
      insert into log_blocks
      select ${first}, ${last}, earliest, latest, worst, logs, object_ids, (
        select coalesce(lower(string_agg(word, ' ') collate "default"), '')
        from (select distinct unnest(string_to_array(text collate "C", ' ')) as word) words)
      from (
        select min(time) as earliest, max(time) as latest, min(severity) as worst,
          array_agg(distinct log collate "C") as logs, array_agg(distinct object_id) as object_ids,
          string_agg(${SEARCHED}, ' ') as text
        from log_lines where id between ${first} and ${last}) block`;
  }
}
