import { z } from 'zod';
import type { Actor } from '../access/actor';
import { objectAllows } from '../access/visibility';
import { Refusal } from '../common/errors';
import { id } from '../common/schemas';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { lineageOf } from './transcript';

export const evidenceItem = z.object({
  type: z.enum(['call', 'alarm', 'event', 'metric']),
  id: z.int(),
  summary: z.string(),
  objectIds: z.array(id),
});
export type Evidence = z.output<typeof evidenceItem>;

export const citations = z
  .array(
    z
      .string()
      .regex(
        /^(call|alarm|event|metric):\d{1,15}$/,
        'Write it like "call:12", "alarm:3", "event:7" or "metric:5"',
      ),
  )
  .max(50)
  .describe('What shows it: "call:12", "alarm:3", "event:7". All your calls when left out');

/** The summary keeps the value that the metric had when it was cited. One without a sample shows nothing. */
const SAMPLED_METRICS = sql`(
  select id, node_id as object_id, rtrim(format('%s: %s %s', name, value::real, unit)) as message
  from metrics where value is not null) metrics`;

function withDelegated(runIds: Sql): Sql {
  return sql`
    with recursive family as (
      select id from (${runIds}) own union all select runs.id from runs join family on runs.parent_id = family.id
    ) select id from family`;
}

/**
 * Resolves citations, refusing any that this run could not have seen; with none, everything that
 * the run looked at. A call that reached nothing may be cited, but shows nothing and is left out.
 */
export async function gatherEvidence(
  db: Db,
  actor: Actor,
  runId: number,
  cited: string[] = [],
): Promise<Evidence[]> {
  const ids = (type: Evidence['type']): number[] =>
    cited.filter((citation) => citation.startsWith(type)).map((citation) => Number(citation.split(':')[1]));
  // What matches no object is visible to those who can read the root of the tree.
  const estate = (type: Evidence['type'], table: Sql): Sql => sql`
    select ${type}::text, id, left(message, 200), array_remove(array[object_id], null), true from ${table}
    where id = any(${ids(type)}::bigint[]) and ${objectAllows(actor, sql`coalesce(object_id, 1)`)}`;

  const rows = await db.all<Evidence & { looked: boolean }>`
    select 'call' as type, id, object_ids, looked, summary from (
      select *, left(concat_ws(' ', name, arguments->>'node', coalesce(arguments->>'command', arguments::text)), 200) as summary
      from calls where run_id in (${withDelegated(lineageOf(runId))}) and status <> 'open'
        and ${cited.length > 0 ? sql`id = any(${ids('call')}::bigint[])` : sql`looked`}) calls
    order by id`;
  if (ids('alarm').length + ids('event').length + ids('metric').length > 0) {
    rows.push(
      ...(await db.all<Evidence & { looked: boolean }>`
        select * from (${estate('alarm', sql`alarms`)} union all ${estate('event', sql`events`)}
          union all ${estate('metric', SAMPLED_METRICS)})
          as cited (type, id, summary, object_ids, looked)`),
    );
  }

  const missing = cited.filter((citation) => !rows.some((row) => `${row.type}:${row.id}` === citation));
  if (missing.length > 0)
    throw new Refusal('invalid', `No such evidence: ${missing.join(', ')}. Cite only what you saw.`);
  return rows.filter(({ looked }) => looked).map(({ looked: _, ...item }) => item);
}
