import { z } from 'zod';
import { id, timestamp } from '../../core/common/schemas';
import { sql } from '../../core/store/sql';

export const holdView = z.object({
  id,
  runId: id.nullable().describe('A run that was unfinished'),
  taskId: id.nullable(),
  operatorId: id.nullable(),
  agentId: id.nullable(),
  actionId: id.nullable().describe('A server action'),
  reason: z.string().nullable().describe('Why it is held. Null if only a restore held it'),
  description: z.string(),
  owner: z.string(),
  since: timestamp.nullable().describe('When the run began, or the task was due'),
  voided: z.array(z.string()).describe('The calls whose approvals were voided. Any may have been made since'),
});
export type Hold = z.output<typeof holdView>;

/**
 * The holds that still keep something from running. Held work may also have been ended in the usual ways. While a
 * task's run is held, the run's hold also covers the task.
 */
export const HOLDS = sql`
  select holds.id, run_id, tasks.id as task_id, operator_id, holds.agent_id, action_id, reason,
    coalesce(runs.user_id, tasks.owner_id, operators.owner_id, agents.owner_id, server_actions.owner_id) as owner_id,
    coalesce(tasks.description, 'Operator ' || operators.name, 'Agent ' || agents.name, 'Server action ' || server_actions.name,
      case runs.kind when 'mcp' then 'A call over MCP' else initcap(runs.kind) || ' ' || runs.subject_id end) as description,
    coalesce(runs.created_at, tasks.due_at) as since
  from holds left join runs on runs.id = run_id
  left join tasks on tasks.id = coalesce(task_id, case when runs.kind = 'task' then runs.subject_id end)
  left join operators on operators.id = operator_id
  left join agents on agents.id = holds.agent_id
  left join server_actions on server_actions.id = action_id
  where not released and case
    when run_id is not null then runs.ended_at is null
    when task_id is not null then (tasks.outcome is null or run_requested) and not exists (
      select from holds other join runs held on held.id = other.run_id
      where held.id = tasks.current_run_id and held.ended_at is null and not other.released)
    else agents.deleted_at is null end`;
