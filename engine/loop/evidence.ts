import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { lineageOf } from './lineage';

export const evidenceItem = z.object({
  type: z.enum(['call', 'alarm', 'event', 'metric']),
  id: z.int(),
  summary: z.string(),
  objectIds: z.array(id),
});
export type Evidence = z.output<typeof evidenceItem>;

const MAX_CITATIONS = 50;

export const citations = z
  .array(
    z
      .string()
      .regex(
        /^(call|alarm|event|metric):\d{1,15}$/,
        'Write it like "call:12", "alarm:3", "event:7" or "metric:5"',
      ),
  )
  .max(MAX_CITATIONS)
  .describe('What shows it: "call:12", "alarm:3", "event:7". Empty if nothing does');

const CITATION_IN_TEXT = /\b(?:call|alarm|event|metric):\d{1,15}\b/g;

export function citationsIn(text: string): string[] {
  return [...new Set(text.match(CITATION_IN_TEXT))].slice(0, MAX_CITATIONS);
}

export function withoutCitations(text: string): string {
  return text.replace(CITATION_IN_TEXT, '');
}

/**
 * A run's explanation, with a note if it cites no evidence. Use it where the run is not shown, as in a
 * message.
 */
export function labelledExplanation(run: { explanation: string | null; uncited: boolean }): string {
  return `${run.explanation ?? ''}${run.uncited ? '\n\nThis answer cites no evidence.' : ''}`;
}

/**
 * The summary records the metric's value at the time of citing. A metric without a sample is not evidence.
 */
const SAMPLED_METRICS = sql`(
  select id, node_id as object_id, rtrim(format('%s: %s %s', name, value::real, unit)) as message
  from metrics where value is not null) metrics`;

function withDelegated(runIds: Sql): Sql {
  return sql`
    with recursive family as (
      select id from (${runIds}) own union all select runs.id from runs join family on runs.parent_id = family.id
    ) select id from family`;
}

/** Whether any call of these runs, or of those that they delegated to, could be cited. */
export async function hasCitableCalls(db: Db, runIds: Sql): Promise<boolean> {
  return (await db.run`select from calls where run_id in (${withDelegated(runIds)}) and looked limit 1`) > 0;
}

/** Resolves citations, refusing any that this run could not have seen. */
export async function gatherEvidence(
  db: Db,
  actor: Actor,
  runId: number,
  cited: string[],
): Promise<Evidence[]> {
  const rows = await resolve(db, actor, runId, cited);
  const missing = cited.filter((citation) => !rows.some((row) => `${row.type}:${row.id}` === citation));
  if (missing.length > 0)
    throw new Refusal('invalid', `No such evidence: ${missing.join(', ')}. Cite only what you saw.`);
  return evidenceIn(rows);
}

/**
 * Like `gatherEvidence`, but skips unknown citations. Without `cited`, returns all citable calls of the run.
 */
export async function findEvidence(
  db: Db,
  actor: Actor,
  runId: number,
  cited?: string[],
): Promise<Evidence[]> {
  return evidenceIn(await resolve(db, actor, runId, cited));
}

/** `delegated` is the evidence of the run that a call delegated to. */
type Resolved = Evidence & { looked: boolean; delegated?: Evidence[] | null };

/**
 * Drops calls that observed nothing, and replaces a delegating call with the evidence that its child run
 * cited.
 */
function evidenceIn(rows: Resolved[]): Evidence[] {
  const items = rows.flatMap(({ looked, delegated, ...item }) => delegated ?? (looked ? [item] : []));
  return [...new Map(items.map((item) => [`${item.type}:${item.id}`, item])).values()];
}

async function resolve(db: Db, actor: Actor, runId: number, cited?: string[]): Promise<Resolved[]> {
  const ids = (type: Evidence['type']): number[] =>
    (cited ?? [])
      .filter((citation) => citation.startsWith(type))
      .map((citation) => Number(citation.split(':')[1]));
  // A row without an object is visible to users who can read the root of the tree.
  const estate = (type: Evidence['type'], table: Sql): Sql => sql`
    select ${type}::text, id, left(message, 200), array_remove(array[object_id], null), true from ${table}
    where id = any(${ids(type)}::bigint[]) and ${objectAllows(actor, sql`coalesce(object_id, 1)`)}`;

  const rows = await db.all<Resolved>`
    select 'call' as type, id, object_ids, looked, summary,
      (select evidence from runs where parent_call_id = calls.id) as delegated
    from (
      select *, left(concat_ws(' ', name, arguments->>'node', coalesce(arguments->>'command', arguments::text)), 200) as summary
      from calls where run_id in (${withDelegated(lineageOf(runId))}) and status <> 'open'
        and ${cited ? sql`id = any(${ids('call')}::bigint[])` : sql`looked`}) calls
    order by id`;
  if (ids('alarm').length + ids('event').length + ids('metric').length > 0) {
    rows.push(
      ...(await db.all<Resolved>`
        select * from (${estate('alarm', sql`alarms`)} union all ${estate('event', sql`events`)}
          union all ${estate('metric', SAMPLED_METRICS)})
          as cited (type, id, summary, object_ids, looked)`),
    );
  }
  return rows;
}
