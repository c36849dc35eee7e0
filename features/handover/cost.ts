import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { currency } from '../../engine/loop/prices';
import { runVisibleTo } from '../../engine/loop/sharing';
import { REPORT_BELONGS, RUN_BELONGS, SCOPE, selectIncidents } from '../incidents';
import { type Handover, MAX_ITEMS } from './schema';

const TOKENS = sql`coalesce(sum(input_tokens + output_tokens), 0)::bigint`;

/** Of the runs that began since then, and that the actor may see. */
export async function costSince(db: Db, actor: Actor, since: Date): Promise<Handover['cost']> {
  const totals = await db.one<Omit<Handover['cost'], 'currency'>>`
    select coalesce(sum(cost), 0) as amount, ${TOKENS} as tokens,
      coalesce(sum(input_tokens + output_tokens) filter (where unpriced), 0)::bigint as unpriced_tokens
    from runs where created_at >= ${since} and ${runVisibleTo(actor)}`;
  return { ...totals, currency: await readSetting(db, currency) };
}

export const incidentCost = z.object({ id, title: z.string(), cost: z.number(), tokens: z.int() });

/**
 * The latest incidents that were opened in these UTC days, the dearest first. A run that worked on several incidents
 * counts in each.
 */
export async function costByIncident(
  db: Db,
  actor: Actor,
  { from, to }: { from: string; to: string },
): Promise<z.output<typeof incidentCost>[]> {
  const incidents = await selectIncidents(
    db,
    actor,
    sql`merged_into is null and (incidents.created_at at time zone 'UTC')::date between ${from} and ${to}
      order by incidents.id desc limit ${MAX_ITEMS}`,
  );
  return db.all<z.output<typeof incidentCost>>`
    select incidents.id, title, used.cost, used.tokens from incidents ${SCOPE} cross join lateral (
      select coalesce(sum(cost), 0) as cost, ${TOKENS} as tokens from runs
      where ${runVisibleTo(actor)} and root_id in (
        select runs.id from runs where ${RUN_BELONGS}
        union select observation_reports.run_id
        from observation_reports join observations on observations.id = observation_id where ${REPORT_BELONGS}
        union select runs.id from chats join runs on runs.kind = 'chat' and subject_id = chats.id
        where chats.incident_id = incidents.id)) used
    where incidents.id = any(${incidents.map((incident) => incident.id)}) order by cost desc, tokens desc`;
}
