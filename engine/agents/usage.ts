import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { runOverseenBy } from '../loop/sharing';

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;

export const usageTotals = z.object({
  requests: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int().describe('The part of the input that was cached'),
  outputTokens: z.int(),
  tokens: z.int().describe('Input plus output'),
});
type Figures = z.output<typeof usageTotals>;

export const usageFilter = z.object({
  from: z.iso.date().optional().describe(`The first UTC day; ${DEFAULT_DAYS} days in all when left out`),
  to: z.iso.date().optional().describe('The last UTC day; today when left out'),
  agentId: id.optional(),
});

export const usageReport = z.object({
  from: z.string(),
  to: z.string(),
  total: usageTotals,
  byDay: z.array(usageTotals.extend({ day: z.string() })).describe('The days with any use, oldest first'),
  byAgent: z.array(usageTotals.extend({ agentId: id.nullable(), agent: z.string().nullable() })),
  byModel: z.array(usageTotals.extend({ provider: z.string(), model: z.string() })),
});

const SUMS = sql`
  coalesce(sum(requests), 0)::bigint as requests, coalesce(sum(input_tokens), 0)::bigint as input_tokens,
  coalesce(sum(cached_tokens), 0)::bigint as cached_tokens, coalesce(sum(output_tokens), 0)::bigint as output_tokens,
  coalesce(sum(input_tokens + output_tokens), 0)::bigint as tokens`;

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/**
 * Visibility is computed once for each user and run kind. Totals quote no objects, so their read scope
 * (`sight`) is empty.
 */
function visibleUsage(actor: Actor, from: string, to: string, agentId?: number): Sql {
  const wanted = allOf(sql`day between ${from} and ${to}`, agentId && sql`agent_id = ${agentId}`);
  return sql`(
    with owners as materialized (
      select distinct user_id, kind, '{}'::integer[] as sight from model_usage where ${wanted}),
    visible as materialized (select user_id, kind from owners runs where ${runOverseenBy(actor)})
    select * from model_usage join visible using (user_id, kind) where ${wanted}) used`;
}

export function usageToday(db: Db, actor: Actor): Promise<Figures> {
  const today = dayOf(Date.now());
  return db.one<Figures>`select ${SUMS} from ${visibleUsage(actor, today, today)}`;
}

export async function reportUsage(
  db: Db,
  actor: Actor,
  filter: z.output<typeof usageFilter>,
): Promise<z.output<typeof usageReport>> {
  const { to = dayOf(Date.now()), from = dayOf(Date.parse(to) - (DEFAULT_DAYS - 1) * DAY_MS) } = filter;
  if (from < '1970') throw new Refusal('invalid', 'from: the period cannot begin before 1970');
  if (from > to) throw new Refusal('invalid', `from: ${from} is after ${to}`);
  const used = visibleUsage(actor, from, to, filter.agentId);
  return {
    from,
    to,
    total: await db.one`select ${SUMS} from ${used}`,
    byDay:
      await db.all`select to_char(day, 'YYYY-MM-DD') as day, ${SUMS} from ${used} group by used.day order by 1`,
    byAgent: await db.all`
      select agents.id as agent_id, name as agent, ${SUMS} from ${used} left join agents on agents.id = agent_id
      group by agents.id order by tokens desc`,
    byModel: await db.all`select provider, model, ${SUMS} from ${used} group by 1, 2 order by tokens desc`,
  };
}
