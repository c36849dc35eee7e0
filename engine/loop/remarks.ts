import { z } from 'zod';
import { sql } from '../../core/store/sql';
import { FINISH } from './report';

export const remark = z
  .enum(['rolled-back', 'change-failed', 'briefing-only'])
  .nullable()
  .describe(
    'What `completed` alone does not say: its last change was rolled back or failed, or an operator with no new alarm answered from its briefing',
  );

const OF_LAST_CHANGE = sql`(
  select case
    when changes.state = 'failed' and exists (select from change_nodes where change_id = changes.id and step = 'rolled-back')
      then 'rolled-back'
    when changes.state in ('failed', 'needs-attention') then 'change-failed' end
  from calls join changes on calls.id in (changes.call_id, changes.waiting_call_id)
  where calls.run_id = runs.id and calls.effect = 'write' order by calls.id desc limit 1)`;

/** An iteration that tried to look, or was briefed on an alarm, made a call. Without evidence it stays unknown. */
const BRIEFING_ONLY = sql`runs.kind = 'operator' and runs.parent_id is null and runs.continues_run_id is null
  and json_array_length(runs.evidence) = 0
  and not exists (select from calls where run_id = runs.id and name <> ${FINISH})
  and not exists (select from executions where run_id = runs.id and reason = 'alarm')`;

/** An expression on `runs`. */
export const REMARK = sql`case when runs.state = 'completed' then
  case when ${BRIEFING_ONLY} then 'briefing-only' else ${OF_LAST_CHANGE} end end`;
