import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { indexLines, LINES_A_BLOCK } from './blocks';
import type { NewLine } from './line';
import { newestSegment, openSegment, type Segment, WRITERS } from './segments';
import { patternOf } from './templates';

/** Stores the lines under consecutive ids, and returns the first. */
export function storeLines(db: Db, lines: NewLine[]): Promise<number> {
  const [rows, patterns] = [json(lines), json(lines.map(patternOf))];
  return db.transaction(async (tx) => {
    await tx.serialize(WRITERS);
    const segment = await segmentFor(tx, lines.length);
    await tx.run`
      insert into log_lines
      select ${segment.lastId}::bigint + ordinality, to_timestamp("receivedAt" / 1000), "objectId", pattern::integer, severity, log, sender,
        host, facility, app, code, reported, message, details
      from rows from (
        json_array_elements_text(${patterns}),
        json_to_recordset(${rows}) as ("receivedAt" float8, "objectId" integer, severity smallint, log text, sender text,
          host text, facility text, app text, code text, reported text, message text, details jsonb)
      ) with ordinality as given(pattern)`;
    const lastId = segment.lastId + lines.length;
    const indexedId = lastId - ((lastId - segment.indexedId) % LINES_A_BLOCK);
    await indexLines(tx, segment.indexedId, indexedId);
    await tx.run`
      update log_segments set last_id = ${lastId}, indexed_id = ${indexedId}, written_at = now() where id = ${segment.id}`;
    return segment.lastId + 1;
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
