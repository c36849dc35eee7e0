import { z } from 'zod';
import { id, timestamp } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { sourceName } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Selection } from './filter';
import { LEVELS, level, logName } from './line';
import { tableOf } from './slice';

const BRIEF_LENGTH = 500;

const text = z.string().optional();

/** Fields without a value are left out, because each one costs a model tokens. */
export const lineView = z.object({
  id: z.int(),
  time: timestamp.describe('When Nocturne received it'),
  log: logName,
  objectId: id.optional(),
  object: text,
  host: text,
  sender: text,
  severity: level.optional(),
  facility: text,
  app: text,
  code: text,
  reported: text.describe("The sender's own timestamp, as it was written"),
  message: z.string(),
  details: z.record(z.string(), z.unknown()).optional(),
});
export type LineView = z.output<typeof lineView>;

type LineRow = Pick<LineView, 'id' | 'time' | 'log' | 'message'> & {
  [Field in Exclude<keyof LineView, 'severity'>]-?: LineView[Field] | null;
} & { severity: number | null };

/** The period that an answer covers, included in every answer. */
export const coverage = z.object({
  since: timestamp,
  until: timestamp,
  cutShort: z.string().optional().describe('Present when the time limit left part of the period unread'),
});

/** Newest first. The ids come from a scan, which has already checked access rights. */
export async function viewLines(
  db: Db,
  source: Pick<Selection, 'log' | 'reader'>,
  ids: number[],
  full = false,
): Promise<LineView[]> {
  const rows = await db.all<LineRow>`
    select line.id, time, log, objects.id as object_id, ${sourceName(sql`objects.id`)} as object, host,
      case when ${full} or objects.id is null then sender end as sender, severity, facility, app, code, reported,
      message, case when ${full} then details end as details
    from ${tableOf(source)} line left join objects on objects.id = object_id
    where line.id = any(${ids}::bigint[]) order by line.id desc`;
  return rows.map((row) => {
    const line = {
      ...row,
      host: full || row.host !== row.object ? row.host : null,
      severity: row.severity === null ? null : LEVELS[row.severity],
      message: full ? row.message : shorten(row.message, BRIEF_LENGTH),
    };
    return Object.fromEntries(Object.entries(line).filter(([, value]) => value !== null)) as LineView;
  });
}
