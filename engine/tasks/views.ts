import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { evidenceItem } from '../loop/evidence';
import { isHeld } from '../loop/held';
import { ASSESSMENT, assessment, QUEUED_BECAUSE, runSummary, selectRuns } from '../loop/run-views';
import { taskOwnedBy, taskVisibleTo } from '../loop/sharing';
import { SLOTS } from '../providers/types';

const state = z.enum(['scheduled', 'running', 'waiting', 'paused', 'completed', 'failed', 'cancelled']);

export const taskSummary = z.object({
  id,
  description: z.string(),
  owner: z.string(),
  private: z.boolean().describe('Colleagues cannot see it'),
  mayControl: z.boolean().describe('You are its owner or an admin'),
  state,
  paused: z.boolean().describe('It starts no more iterations. One that is under way still finishes'),
  runsAgain: z.boolean().describe('Another iteration is expected, apart from one that is under way'),
  waitReason: runSummary.shape.waitReason.describe('Why its present run is queued'),
  explanation: z.string().nullable(),
  assessment,
  iteration: z.int(),
  intervalSeconds: z.int().nullable(),
  cron: z.string().nullable(),
  timezone: z.string(),
  modelSlot: z.enum(SLOTS),
  agentId: id.nullable(),
  nextRunAt: timestamp.nullable(),
  createdAt: timestamp,
});
type TaskSummary = z.output<typeof taskSummary>;

export const taskDetail = taskSummary.extend({
  prompt: z.string(),
  memento: z.unknown(),
  evidence: z.array(evidenceItem).describe('The evidence that the explanation cites'),
  causes: runSummary.shape.causes,
  runs: z.array(runSummary).describe('The latest 100, oldest first'),
});

export const taskFilter = pageRequest.extend({
  state: state.optional(),
  mine: z.boolean().optional().describe('Leave out the tasks of others'),
});

const STATE = sql`case
  when runs.state = 'waiting' then 'waiting'
  when runs.state = 'queued' and runs.queued_at is not null then 'scheduled'
  when runs.id is not null then 'running'
  when (outcome is null or run_requested) and ${isHeld('task', sql`tasks.id`)} then 'paused'
  when run_requested then 'scheduled'
  else coalesce(outcome, case when paused then 'paused' else 'scheduled' end) end`;

/**
 * The run that produced the end of the task's explanation. A later run may be a replay whose result the task ignored.
 */
const EXPLAINED = sql`select runs.id as run_id, ${ASSESSMENT} as assessment from runs
  where runs.kind = 'task' and subject_id = tasks.id and parent_id is null and ended_at is not null
    and not runs.dry_run and runs.explanation is not distinct from right(tasks.explanation, length(runs.explanation))
  order by runs.id desc limit 1`;

export function selectTasks<Row extends TaskSummary>(
  db: Db,
  actor: Actor,
  condition: Sql,
  more: Sql = sql``,
): Promise<Row[]> {
  return db.all<Row>`
    select tasks.id, description, principals.name as owner, ${STATE} as state, tasks.explanation, tasks.iteration,
      interval_seconds, cron, timezone, model_slot, tasks.agent_id, tasks.created_at, explained.assessment,
      private, ${taskOwnedBy(actor)} as may_control, ${QUEUED_BECAUSE} as wait_reason,
      paused and outcome is null as paused,
      due_at is not null and (runs.id is null or due_at > now()
        or num_nonnulls(cron, interval_seconds, chosen_delay_seconds) > 0) as runs_again,
      case when not paused and runs.id is null then due_at end as next_run_at ${more}
    from tasks join principals on principals.id = owner_id left join runs on runs.id = current_run_id
    left join lateral (${EXPLAINED}) explained on true
    where ${taskVisibleTo(actor)} and ${condition}`;
}

export async function listTasks(
  db: Db,
  actor: Actor,
  filter: z.output<typeof taskFilter>,
): Promise<Page<TaskSummary>> {
  const condition = allOf(
    filter.state && sql`${STATE} = ${filter.state}`,
    filter.mine && sql`tasks.owner_id = ${actor.id}`,
  );
  return toPage(
    await selectTasks(db, actor, sql`${condition} ${newestFirst(sql`tasks.id`, filter)}`),
    filter,
  );
}

export async function getTask(db: Db, actor: Actor, taskId: number): Promise<z.output<typeof taskDetail>> {
  type Row = TaskSummary & { prompt: string; memento: unknown; runId: number | null };
  const [row] = await selectTasks<Row>(
    db,
    actor,
    sql`tasks.id = ${taskId}`,
    sql`, prompt, memento, explained.run_id`,
  );
  const { runId, ...task } = requireFound(row, `Task ${taskId}`);
  const runs = await selectRuns(
    db,
    sql`runs.kind = 'task' and subject_id = ${taskId} and parent_id is null order by runs.id desc limit 100`,
  );
  const explained = runs.find((run) => run.id === runId);
  return {
    ...task,
    evidence: explained?.evidence ?? [],
    causes: explained?.causes ?? null,
    runs: runs.reverse(),
  };
}
