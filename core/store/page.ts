import { z } from 'zod';
import { unlisted } from '../common/schemas';
import { type Sql, sql } from './sql';

export const pageRequest = z.object({
  limit: unlisted(z.int().min(1).max(1000).default(100).describe('The most items to return')),
  after: z.int().optional().describe('The `next` of the last page'),
});
export type PageRequest = z.output<typeof pageRequest>;

export interface Page<Item> {
  items: Item[];
  next: number | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> {
  return z.object({ items: z.array(item), next: z.int().nullable() });
}

/** Ends a `where` clause: pages by id, newest first, and fetches one row more for `toPage`. */
export function newestFirst(id: Sql, { after, limit }: PageRequest): Sql {
  return sql`${after === undefined ? sql`` : sql`and ${id} < ${after}::bigint`} order by ${id} desc limit ${limit + 1}`;
}

/** As `newestFirst`, in the order of creation. */
export function oldestFirst(id: Sql, { after, limit }: PageRequest): Sql {
  return sql`and ${id} > ${after ?? 0}::bigint order by ${id} limit ${limit + 1}`;
}

export function toPage<Item extends { id: number }>(rows: Item[], { limit }: PageRequest): Page<Item> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}
