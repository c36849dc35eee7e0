import { DatabaseError } from 'pg';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { LINES_A_BLOCK } from './blocks';
import { blockMayMatch } from './conditions';
import type { Selection } from './filter';
import { linesIn, type Range, type Summing } from './slice';

const QUERY_CANCELED = '57014';
const MAX_BLOCKS_A_SLICE = 256;
/** A slice with more blocks than this is read in two halves at once, so that Postgres uses two cores. */
const MAX_BLOCKS_IN_ONE_QUERY = 16;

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
  summing: Summing;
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
    const parts = halve(ranges);
    const replies = await Promise.all(
      parts.map((part) =>
        until<Row>(db, selection.deadline, job.query(linesIn(selection, part, job.summing))),
      ),
    );
    for (const [index, rows] of replies.entries()) {
      if (!rows) return reached;
      const oldest = parts[index]?.at(-1);
      if (!oldest || job.take(rows)) return undefined;
      Object.assign(reached, { beforeId: oldest.firstId, time: oldest.earliest });
    }
    if (ranges.length < count) return undefined;
  }
}

function halve(ranges: Range[]): Range[][] {
  if (ranges.length <= MAX_BLOCKS_IN_ONE_QUERY) return ranges.length > 0 ? [ranges] : [];
  const middle = ranges.length >> 1;
  return [ranges.slice(0, middle), ranges.slice(middle)];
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
    select first_id, least(last_id, ${beforeId - 1}) as last_id, earliest, is_grouped from (
      select indexed_id + 1 as first_id, last_id,
        least((select time from log_lines where id = indexed_id + 1), ${selection.until}) as earliest,
        false as is_grouped
      from log_segments where indexed_id < last_id and indexed_id + 1 < ${beforeId}
      union all (
        select first_id, last_id, earliest, is_grouped from log_blocks
        where first_id < ${beforeId} and ${blockMayMatch(selection)} order by first_id desc limit ${count})
    ) ranges order by first_id desc limit ${count}`;
}

function eventRanges({ since, until }: Selection, beforeId: number, count: number): Sql {
  return sql`
    select min(id) as first_id, max(id) as last_id, min(time) as earliest, false as is_grouped from (
      select id, time, row_number() over (order by id desc) - 1 as place from events
      where id < ${beforeId} and time between ${since} and ${until} order by id desc limit ${count * LINES_A_BLOCK}
    ) newest group by place / ${LINES_A_BLOCK} order by first_id desc`;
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
