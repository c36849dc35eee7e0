import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import type { Db } from '../../core/store/db';
import { pageRequest } from '../../core/store/page';
import { sql } from '../../core/store/sql';
import { logFilter, select } from './filter';
import { describeCut, scan } from './scan';
import { LINE_BY_LINE } from './slice';
import { coverage, lineView, viewLines } from './views';

export const logSearchRequest = logFilter.extend({
  full: z.boolean().optional().describe('Whole messages, and every field that was sent'),
  limit: z.int().min(1).max(1000).default(25),
  after: pageRequest.shape.after,
});

export const searchResult = coverage.extend({ items: z.array(lineView), next: z.int().nullable() });

export async function searchLog(
  db: Db,
  actor: Actor,
  { full, limit, after, ...filter }: z.output<typeof logSearchRequest>,
): Promise<z.output<typeof searchResult>> {
  const selection = await select(db, actor, filter);
  const ids: number[] = [];
  const cut = await scan<{ id: number }>(db, selection, {
    beforeId: after,
    summing: LINE_BY_LINE,
    query: (lines) => sql`select id from ${lines} order by id desc limit ${limit + 1 - ids.length}`,
    take: (rows) => ids.push(...rows.map(({ id }) => id)) > limit,
  });
  return {
    since: selection.since,
    until: selection.until,
    cutShort: describeCut(cut),
    items: await viewLines(db, selection, ids.slice(0, limit), full),
    next: (ids.length > limit ? ids[limit - 1] : cut?.beforeId) ?? null,
  };
}
