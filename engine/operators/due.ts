import { sql } from '../../core/store/sql';
import { NEXT_WAKE_UP, SWITCHED_ON } from './operators';

export const OPERATORS_DUE = sql`
  select id, case when current_run_id is null then ${NEXT_WAKE_UP} else (select ended_at from runs where id = current_run_id) end as due
  from operators where ${SWITCHED_ON} or current_run_id is not null`;
