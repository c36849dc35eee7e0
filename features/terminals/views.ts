import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { newestFirst, oldestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, sql } from '../../core/store/sql';

export const terminalRow = z.object({
  id,
  user: z.string(),
  nodeId: id.nullable(),
  node: z.string(),
  openedAt: timestamp,
  closedAt: timestamp.nullable(),
  closeReason: z.string().nullable(),
});
type TerminalRow = z.output<typeof terminalRow>;

export const terminalDetail = terminalRow.extend({
  endpoint: z.string(),
  lastLines: z
    .string()
    .nullable()
    .describe('The last lines shown, which the record may lack. Null after a normal close'),
});

export const recordPart = z.object({ id: z.int(), time: timestamp, text: z.string() });
type RecordPart = z.output<typeof recordPart>;

export const terminalFilter = pageRequest.extend({ nodeId: id.optional() });
export const recordRequest = pageRequest.extend({ id, limit: z.int().min(1).max(100).default(50) });

const COLUMNS = sql`id, user_name as "user", node_id, node_name as node, opened_at, closed_at, close_reason`;

/** Admins see every user's terminals. */
export async function listTerminals(
  db: Db,
  actor: Actor,
  filter: z.output<typeof terminalFilter>,
): Promise<Page<TerminalRow>> {
  const rows = await db.all<TerminalRow>`
    select ${COLUMNS} from terminals
    where ${allOf(
      objectAllows(actor, sql`node_id`),
      !hasRight(actor, 'administer') && sql`user_id = ${actor.id}`,
      filter.nodeId && sql`node_id = ${filter.nodeId}`,
    )} ${newestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}

export async function getTerminal(db: Db, terminalId: number): Promise<z.output<typeof terminalDetail>> {
  const row = await db.first<z.output<typeof terminalDetail>>`
    select ${COLUMNS}, endpoint, last_lines from terminals where id = ${terminalId}`;
  return requireFound(row, `Terminal ${terminalId}`);
}

export async function readTerminalRecord(
  db: Db,
  request: z.output<typeof recordRequest>,
): Promise<Page<RecordPart>> {
  const rows = await db.all<RecordPart>`
    select id, time, text from terminal_records where terminal_id = ${request.id} ${oldestFirst(sql`id`, request)}`;
  return toPage(rows, request);
}
