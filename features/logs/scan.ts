import { DatabaseError } from 'pg';
import type { Actor } from '../../core/access/actor';
import { messageFor } from '../../core/estate/full-message';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { blockMayMatch, lineMatches, type Selection } from './filter';
import { LINES_A_BLOCK } from './store';

const QUERY_CANCELED = '57014';
const MAX_BLOCKS_A_SLICE = 128;

/** Nocturne's own events, with the columns of log_lines. */
const eventsFor = (reader: Actor): Sql => sql`(
  select id, time, object_id, hashtext(name || regexp_replace(message, '[^ ]*[0-9][^ ]*', '', 'g')) as pattern,
    case severity when 'critical' then 2 when 'major' then 3 when 'normal' then 6 else 4 end as severity,
    'events'::text as log, null::text as sender, null::text as host, null::text as facility, null::text as app,
    name as code, null::text as reported, message, details
  from (select id, time, object_id, name, severity, details, ${messageFor(reader)} as message from events) events)`;

export function tableOf({ log, reader }: Pick<Selection, 'log' | 'reader'>): Sql {
  return log === 'events' ? eventsFor(reader) : sql`log_lines`;
}

interface Range {
  firstId: number;
  lastId: number;
  earliest: Date;
}

/** Where a scan stopped because its time was up. Everything newer was read. */
export interface ScanCutoff {
  beforeId: number;
  time: Date;
}

export interface Scan<Row> {
  /** Builds the query of one slice. `lines` is a subquery of its matching lines. */
  query(lines: Sql): Sql;
  /** Returns true when no more rows are needed. */
  take(rows: Row[]): boolean | undefined;
  beforeId?: number;
}

/** Reads the matching lines in slices, newest first, so that a query that runs out of time still has an answer. */
export async function scan<Row>(
  db: Db,
  selection: Selection,
  job: Scan<Row>,
): Promise<ScanCutoff | undefined> {
  const reached: ScanCutoff = { beforeId: job.beforeId ?? Number.MAX_SAFE_INTEGER, time: selection.until };
  const nextRanges = selection.log === 'events' ? eventRanges : lineRanges;
  for (let count = 2; ; count = Math.min(count * 2, MAX_BLOCKS_A_SLICE)) {
    const ranges = await until<Range>(db, selection.deadline, nextRanges(selection, reached.beforeId, count));
    if (!ranges) return reached;
    const oldest = ranges.at(-1);
    if (!oldest) return undefined;
    const rows = await until<Row>(db, selection.deadline, job.query(linesIn(selection, ranges)));
    if (!rows) return reached;
    if (job.take(rows) || ranges.length < count) return undefined;
    Object.assign(reached, { beforeId: oldest.firstId, time: oldest.earliest });
  }
}

export function describeCut(cut: ScanCutoff | undefined): string | undefined {
  return (
    cut &&
    `The time limit was reached, and lines before ${cut.time.toISOString()} were not read. Narrow the period or the filter.`
  );
}

/** The blocks that may match, after the newest lines, which are in no block yet. */
function lineRanges(selection: Selection, beforeId: number, count: number): Sql {
  return sql`
    select first_id, least(last_id, ${beforeId - 1}) as last_id, earliest from (
      select indexed_id + 1 as first_id, last_id,
        least((select time from log_lines where id = indexed_id + 1), ${selection.until}) as earliest
      from log_segments where indexed_id < last_id and indexed_id + 1 < ${beforeId}
      union all (
        select first_id, last_id, earliest from log_blocks
        where first_id < ${beforeId} and ${blockMayMatch(selection)} order by first_id desc limit ${count})
    ) ranges order by first_id desc limit ${count}`;
}

function eventRanges({ since, until }: Selection, beforeId: number, count: number): Sql {
  return sql`
    select min(id) as first_id, max(id) as last_id, min(time) as earliest from (
      select id, time, row_number() over (order by id desc) - 1 as place from events
      where id < ${beforeId} and time between ${since} and ${until} order by id desc limit ${count * LINES_A_BLOCK}
    ) newest group by place / ${LINES_A_BLOCK} order by first_id desc`;
}

function linesIn(selection: Selection, ranges: Range[]): Sql {
  const firstIds = ranges.map(({ firstId }) => firstId);
  const lastIds = ranges.map(({ lastId }) => lastId);
  // `offset 0` makes the planner use one index scan for each range. A new partition has no statistics to guide it.
  return sql`(
    select line.* from unnest(${firstIds}::bigint[], ${lastIds}::bigint[]) as range(first_id, last_id), lateral (
      select * from ${tableOf(selection)} line
      where id between first_id and last_id and ${lineMatches(selection)} offset 0) line
  ) lines`;
}

/** The rows, or undefined if the deadline came first. */
async function until<Row>(db: Db, deadline: number, query: Sql): Promise<Row[] | undefined> {
  const leftMs = deadline - Date.now();
  if (leftMs <= 0) return undefined;
  try {
    return await db.transaction(async (tx) => {
      await tx.run`select set_config('statement_timeout', ${leftMs}, true)`;
      return tx.all<Row>`${query}`;
    });
  } catch (error) {
    if (error instanceof DatabaseError && error.code === QUERY_CANCELED) return undefined;
    throw error;
  }
}
