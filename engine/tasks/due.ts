import { sql } from '../../core/store/sql';
import { isHeld } from '../loop/held';

export const TASKS_DUE = sql`
  select id, case when current_run_id is null then due_at else (select ended_at from runs where id = current_run_id) end as due
  from tasks where current_run_id is not null
    or ((run_requested or (outcome is null and not paused)) and not ${isHeld('task', sql`tasks.id`)})`;
