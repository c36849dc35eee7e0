import { sql } from '../../core/store/sql';
import { isHeld } from '../loop/held';

export const RUNS_DUE = sql`
  select id, case
    when state = 'waiting' then (select min(sleeps_until) from calls where run_id = runs.id and status = 'open')
    when state = 'running' or queued_at is null then greatest(
      (select max(created_at) from steps where run_id = runs.id),
      (select max(settled_at) from calls where run_id = runs.id),
      (select max(decided_at) from approvals where run_id = runs.id))
  end as due
  from runs where ended_at is null and not ${isHeld('run', sql`runs.root_id`)}`;

export const APPROVALS_DUE = sql`
  select id, least(remind_at, expires_at) as due from approvals where state = 'pending'
  union all select id, decided_at from approvals where proposal and state <> 'pending' and not followed_up
    and not exists (select from approvals other where other.group_id = approvals.group_id and other.state = 'pending')`;
