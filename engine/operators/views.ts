import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { seesAllSeenBy } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { canReadScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import {
  newestFirst,
  oldestFirst,
  type Page,
  type PageRequest,
  pageRequest,
  toPage,
} from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { REMARK, remark } from '../loop/remarks';
import { ASSESSMENT, assessment } from '../loop/run-views';
import { RUN_FAILURES } from '../loop/runs';
import { NEXT_WAKE_UP, operatorFields, operatorVisibleTo, SWITCHED_ON, TOKENS_TODAY } from './operators';

export const operatorView = operatorFields.extend({
  id,
  ownerUserId: id,
  container: z.string().nullable(),
  state: z
    .enum(['disabled', 'waiting', 'running'])
    .describe('Also `disabled` while AIOperator.Enabled is false'),
  inOutage: z.boolean().describe('It cannot reach its provider, and keeps trying'),
  currentRunId: id.nullable(),
  tokensUsedToday: z.int(),
  currentFocus: z.string().nullable(),
  watchList: z.array(z.string()),
  memento: z.unknown(),
  onlyIfChanged: z.boolean(),
  iteration: z.int(),
  consecutiveFailures: z.int(),
  lastExplanation: z.string().nullable(),
  lastExecutionTime: timestamp.nullable(),
  nextExecutionTime: timestamp.nullable(),
  created: timestamp,
  modified: timestamp,
});
export type OperatorView = z.output<typeof operatorView>;

/**
 * An operator's text may mention any node that its account can or could read, so the reader must be able to
 * read them all.
 */
function textIfVisible(actor: Actor, column: Sql, otherwise: Sql = sql`null`): Sql {
  return sql`case when ${seesAllSeenBy(actor, sql`operators.account_id`)}
    and ${canReadScope(actor, sql`operators.sight`)} then ${column} else ${otherwise} end`;
}

function selectOperators(db: Db, actor: Actor, condition: Sql): Promise<OperatorView[]> {
  return db.all<OperatorView>`
    select id, name, description, enabled, scope_filter, model_slot, min_interval, max_interval, daily_token_budget,
      persona_prompt, observation_retention_days, observation_max_records, owner_id as owner_user_id, in_outage,
      container_id, (select name from objects where objects.id = container_id) as container,
      case when not ${SWITCHED_ON} then 'disabled' when current_run_id is null then 'waiting' else 'running' end as state,
      current_run_id, ${TOKENS_TODAY} as tokens_used_today, only_if_changed, iteration, consecutive_failures,
      ${textIfVisible(actor, sql`current_focus`)} as current_focus,
      ${textIfVisible(actor, sql`watch_list`, sql`'{}'`)} as watch_list,
      ${textIfVisible(actor, sql`memento`)} as memento,
      ${textIfVisible(actor, sql`last_explanation`)} as last_explanation,
      last_ended_at as last_execution_time, created_at as created, modified_at as modified,
      case when ${SWITCHED_ON} and current_run_id is null then ${NEXT_WAKE_UP} end as next_execution_time
    from operators where ${operatorVisibleTo(actor)} and ${condition}`;
}

export async function listOperators(db: Db, actor: Actor, page: PageRequest): Promise<Page<OperatorView>> {
  return toPage(await selectOperators(db, actor, sql`true ${oldestFirst(sql`id`, page)}`), page);
}

export async function getOperator(db: Db, actor: Actor, operatorId: number): Promise<OperatorView> {
  return requireFound(
    (await selectOperators(db, actor, sql`id = ${operatorId}`))[0],
    `Operator ${operatorId}`,
  );
}

const status = z.enum(['completed', 'failed', 'skipped']);

export const executionView = z.object({
  id,
  status,
  reason: z
    .enum(['schedule', 'alarm', 'decision', 'user', 'replay', 'quiet', 'budget', 'stopped'])
    .describe('Why it woke, or was skipped'),
  runId: id.nullable(),
  iteration: z.int().nullable(),
  failure: z.enum(RUN_FAILURES).nullable(),
  explanation: z.string().nullable(),
  assessment,
  remark,
  tokens: z.int(),
  startedAt: timestamp,
  endedAt: timestamp,
});

export const executionFilter = pageRequest.extend({ id, status: status.optional() });

/** The iterations that have ended, newest first. */
export async function listExecutions(
  db: Db,
  actor: Actor,
  filter: z.output<typeof executionFilter>,
): Promise<Page<z.output<typeof executionView>>> {
  await getOperator(db, actor, filter.id);
  const rows = await db.all<z.output<typeof executionView>>`
    select executions.id, status, reason, run_id, runs.iteration, failure, ${ASSESSMENT} as assessment, started_at,
      ${REMARK} as remark,
      executions.ended_at, ${textIfVisible(actor, sql`executions.explanation`)} as explanation,
      coalesce(input_tokens + output_tokens, 0) as tokens
    /* Once it has stopped running, ended_at is not null. */
    from executions join operators on operators.id = operator_id left join runs on runs.id = run_id
    where operator_id = ${filter.id} and status <> 'running' and ${allOf(filter.status && sql`status = ${filter.status}`)}
    ${newestFirst(sql`executions.id`, filter)}`;
  return toPage(rows, filter);
}
