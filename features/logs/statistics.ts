import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { sourceName } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { bucketsOf } from './buckets';
import { logFilter, select } from './filter';
import { LEVELS } from './line';
import { describeCut, scan } from './scan';
import { coverage } from './views';

const COLUMNS = {
  object: sql`object_id`,
  severity: sql`severity`,
  log: sql`log`,
  host: sql`host`,
  facility: sql`facility`,
  app: sql`app`,
  code: sql`code`,
};
type Column = keyof typeof COLUMNS;
type Key = string | number | null;

export const statisticsRequest = logFilter.extend({
  groupBy: z.enum(['time', ...(Object.keys(COLUMNS) as Column[])]).default('time'),
  limit: z.int().min(1).max(200).default(20).describe('The most groups, unless by time'),
});

export const statisticsResult = coverage.extend({
  total: z.int(),
  stepSeconds: z.int().optional(),
  groups: z
    .array(z.object({ key: z.string().nullable(), count: z.int() }))
    .describe('The largest first; by time, the steps that have lines, in order'),
  groupsLeftOut: z.int().optional(),
});

export async function countLines(
  db: Db,
  actor: Actor,
  { groupBy, limit, ...filter }: z.output<typeof statisticsRequest>,
): Promise<z.output<typeof statisticsResult>> {
  const selection = await select(db, actor, filter);
  const buckets = bucketsOf(selection);
  const column = groupBy === 'time' ? buckets.ofLine : COLUMNS[groupBy];
  const counts = new Map<Key, number>();
  let total = 0;
  const cut = await scan<{ key: Key; count: number }>(db, selection, {
    query: (lines) => sql`select ${column} as key, sum(count) as count from ${lines} group by 1`,
    summing: {
      when: groupBy === 'time' ? buckets.holdsGroup : sql`true`,
      by: groupBy === 'object' || groupBy === 'host' ? groupBy : undefined,
    },
    take(rows) {
      for (const { key, count } of rows) {
        counts.set(key, (counts.get(key) ?? 0) + count);
        total += count;
      }
    },
  });

  const summary = { since: selection.since, until: selection.until, cutShort: describeCut(cut), total };
  if (groupBy === 'time') {
    const groups = [...counts]
      .sort(([a], [b]) => Number(a) - Number(b))
      .map(([bucket, count]) => ({ key: buckets.startOf(Number(bucket)).toISOString(), count }));
    return { ...summary, stepSeconds: buckets.seconds, groups };
  }
  const largest = [...counts].sort(([, a], [, b]) => b - a).slice(0, limit);
  const nameOf = await namesFor(
    db,
    groupBy,
    largest.map(([key]) => key),
  );
  const groups = largest.map(([key, count]) => ({ key: key === null ? null : (nameOf(key) ?? null), count }));
  return { ...summary, groups, groupsLeftOut: counts.size - groups.length };
}

async function namesFor(db: Db, column: Column, keys: Key[]): Promise<(key: Key) => string | undefined> {
  if (column === 'severity') return (key) => LEVELS[Number(key)];
  if (column !== 'object') return String;
  const objects = await db.all<{ id: number; name: string }>`
    select id, ${sourceName(sql`id`)} as name from objects where id = any(${keys}::integer[])`;
  return (key) => objects.find(({ id }) => id === key)?.name ?? `deleted object ${key}`;
}
