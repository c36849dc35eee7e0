import { MAINTENANCE_DUE } from '../../core/estate/maintenance';
import { POLL_DUE } from '../../core/estate/polling';
import { CHANNELS_DUE } from '../../core/messages/queue';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { CHANGES_DUE } from '../../features/changes/advance';
import { EVENTS_DUE } from '../../features/event-rules/progress';
import { ANALYSES_DUE } from '../../features/incidents/analysis/start';
import { COLLECTION_DUE } from '../../features/metrics/collect';
import { PROFILES_DUE } from '../../features/metrics/profiles';
import { EVERYTHING, type WorkflowAddress, type WorkflowName } from '../../temporal/names';
import { TRIAGE_DUE } from '../agents/triage';
import { isHeld } from '../loop/held';
import { NEXT_WAKE_UP, SWITCHED_ON } from '../operators/operators';

const RUNS_DUE = sql`
  select id, case
    when state = 'waiting' then (select min(sleeps_until) from calls where run_id = runs.id and status = 'open')
    when state = 'running' or queued_at is null then greatest(
      (select max(created_at) from steps where run_id = runs.id),
      (select max(settled_at) from calls where run_id = runs.id),
      (select max(decided_at) from approvals where run_id = runs.id))
  end as due
  from runs where ended_at is null and not ${isHeld('run', sql`runs.root_id`)}`;

const APPROVALS_DUE = sql`
  select id, least(remind_at, expires_at) as due from approvals where state = 'pending'
  union all select id, decided_at from approvals where proposal and state <> 'pending' and not followed_up`;

const OPERATORS_DUE = sql`
  select id, case when current_run_id is null then ${NEXT_WAKE_UP} else (select ended_at from runs where id = current_run_id) end as due
  from operators where ${SWITCHED_ON} or current_run_id is not null`;

const TASKS_DUE = sql`
  select id, case when current_run_id is null then due_at else (select ended_at from runs where id = current_run_id) end as due
  from tasks where current_run_id is not null
    or ((run_requested or (outcome is null and not paused)) and not ${isHeld('task', sql`tasks.id`)})`;

/** A large source may take half an hour to read. */
const SYNCS_DUE = sql`
  select id, synced_at + make_interval(mins => sync_minutes + 30) as due
  from sources where sync_minutes is not null`;

/** For each workflow type: the rows that need a workflow, with the time by which it should next act. */
export const UNFINISHED: [WorkflowName, Sql][] = [
  ['run', RUNS_DUE],
  ['approval', APPROVALS_DUE],
  ['operator', OPERATORS_DUE],
  ['task', TASKS_DUE],
  ['change', CHANGES_DUE],
  ['triage', TRIAGE_DUE],
  ['maintenance', MAINTENANCE_DUE],
  ['events', EVENTS_DUE],
  ['analyses', ANALYSES_DUE],
  ['notification', CHANNELS_DUE],
  ['poll', POLL_DUE],
  ['collect', COLLECTION_DUE],
  ['profile', PROFILES_DUE],
  ['sync', SYNCS_DUE],
];

/** The workflows that always run, and have no row of their own. */
export const SYSTEM_WORKFLOWS: WorkflowAddress[] = [
  { workflow: 'upkeep', subjectId: EVERYTHING },
  { workflow: 'poll', subjectId: EVERYTHING },
];

export async function findUnfinished(db: Db, condition: Sql): Promise<WorkflowAddress[]> {
  const addresses: WorkflowAddress[] = [];
  for (const [workflow, rows] of UNFINISHED) {
    const ids = await db.column<number>`select id from (${rows}) unfinished where ${condition}`;
    for (const subjectId of ids) addresses.push({ workflow, subjectId });
  }
  return addresses;
}

/** Every workflow that should be running now. */
export async function neededWorkflows(db: Db): Promise<WorkflowAddress[]> {
  return [...SYSTEM_WORKFLOWS, ...(await findUnfinished(db, sql`true`))];
}
