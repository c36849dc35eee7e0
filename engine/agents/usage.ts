import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { currency } from '../loop/prices';
import { runOverseenBy } from '../loop/sharing';
import { operatorVisibleTo } from '../operators/operators';

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;

export const usageTotals = z.object({
  requests: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int().describe('The part of the input that was cached'),
  outputTokens: z.int(),
  tokens: z.int().describe('Input plus output'),
  cost: z.number().describe('At the prices of that time'),
  unpricedRequests: z.int().describe('Requests to models that had no price. They count as no cost'),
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
  currency: z.string(),
  total: usageTotals,
  byDay: z.array(usageTotals.extend({ day: z.string() })).describe('The days with any use, oldest first'),
  byAgent: z.array(usageTotals.extend({ agentId: id.nullable(), agent: z.string().nullable() })),
  byOperator: z.array(usageTotals.extend({ operatorId: id, operator: z.string() })),
  byUser: z.array(usageTotals.extend({ user: z.string() })),
  byModel: z.array(usageTotals.extend({ provider: z.string(), model: z.string() })),
});

const SUMS = sql`
  coalesce(sum(requests), 0)::bigint as requests, coalesce(sum(input_tokens), 0)::bigint as input_tokens,
  coalesce(sum(cached_tokens), 0)::bigint as cached_tokens, coalesce(sum(output_tokens), 0)::bigint as output_tokens,
  coalesce(sum(input_tokens + output_tokens), 0)::bigint as tokens, coalesce(sum(cost), 0) as cost,
  coalesce(sum(unpriced_requests), 0)::bigint as unpriced_requests`;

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

export function periodOf(filter: { from?: string; to?: string }): { from: string; to: string } {
  const { to = dayOf(Date.now()), from = dayOf(Date.parse(to) - (DEFAULT_DAYS - 1) * DAY_MS) } = filter;
  if (from < '1970') throw new Refusal('invalid', 'from: the period cannot begin before 1970');
  if (from > to) throw new Refusal('invalid', `from: ${from} is after ${to}`);
  return { from, to };
}

export async function reportUsage(
  db: Db,
  actor: Actor,
  filter: z.output<typeof usageFilter>,
): Promise<z.output<typeof usageReport>> {
  const { from, to } = periodOf(filter);
  const used = visibleUsage(actor, from, to, filter.agentId);
  return {
    from,
    to,
    currency: await readSetting(db, currency),
    total: await db.one`select ${SUMS} from ${used}`,
    byDay:
      await db.all`select to_char(day, 'YYYY-MM-DD') as day, ${SUMS} from ${used} group by used.day order by 1`,
    byAgent: await db.all`
      select agents.id as agent_id, name as agent, ${SUMS} from ${used} left join agents on agents.id = agent_id
      group by agents.id order by tokens desc`,
    byOperator: await db.all`
      select operator_id, coalesce(operators.name, 'Operator ' || operator_id) as operator, ${SUMS}
      from ${used} left join operators on operators.id = operator_id and ${operatorVisibleTo(actor)}
      where operator_id <> 0 group by 1, 2 order by tokens desc`,
    byUser: await db.all`
      select coalesce(name, 'User ' || user_id) as "user", ${SUMS} from ${used} left join principals on principals.id = user_id
      group by 1 order by tokens desc`,
    byModel: await db.all`select provider, model, ${SUMS} from ${used} group by 1, 2 order by tokens desc`,
  };
}
