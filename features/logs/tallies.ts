import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { Selection } from './filter';
import { type ScanCutoff, scan } from './scan';
import type { Summing } from './slice';

/** Past this many distinct patterns, further lines are counted but not grouped. */
const MAX_TALLIES = 200_000;

/** The lines of one pattern that share a `part`, such as their node. */
export interface Tally {
  pattern: number;
  part: number | null;
  count: number;
  firstId: number;
  first: Date;
  last: Date;
  worst: number | null;
  /** The node of all these lines, if they are all from the same node. */
  onlyObjectId: number | null;
}

export interface Tallies {
  tallies: Tally[];
  total: number;
  cut?: ScanCutoff;
}

export async function tallyLines(
  db: Db,
  selection: Selection,
  part: Sql,
  summing: Summing,
): Promise<Tallies> {
  const byKey = new Map<string, Tally>();
  let total = 0;
  const cut = await scan<Tally>(db, selection, {
    query: (lines) => sql`
      select pattern, ${part} as part, sum(count) as count, min(id) as first_id, min(time) as first, max(latest) as last,
        min(severity) as worst,
        case when min(object_id) = max(object_id) and count(object_id) = count(*) then min(object_id) end as only_object_id
      from ${lines} group by 1, 2`,
    summing,
    take(rows) {
      for (const row of rows) {
        const key = `${row.pattern} ${row.part}`;
        const known = byKey.get(key);
        if (known || byKey.size < MAX_TALLIES) byKey.set(key, known ? combine(known, row) : row);
        total += row.count;
      }
    },
  });
  return { tallies: [...byKey.values()], total, cut };
}

export function combine(a: Tally, b: Tally): Tally {
  return {
    ...a,
    count: a.count + b.count,
    firstId: Math.min(a.firstId, b.firstId),
    first: new Date(Math.min(a.first.getTime(), b.first.getTime())),
    last: new Date(Math.max(a.last.getTime(), b.last.getTime())),
    worst: rankOf(a) < rankOf(b) ? a.worst : b.worst,
    onlyObjectId: a.onlyObjectId === b.onlyObjectId ? a.onlyObjectId : null,
  };
}

/** Lower is more severe. Lines without a severity rank between warnings and notices. */
function rankOf({ worst }: Tally): number {
  return worst ?? 4.5;
}

export function worstThenRarest(a: Tally, b: Tally): number {
  return rankOf(a) - rankOf(b) || a.count - b.count;
}

export function sumOf(tallies: { count: number }[]): number {
  return tallies.reduce((sum, { count }) => sum + count, 0);
}
