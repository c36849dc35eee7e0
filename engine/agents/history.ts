import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, sql } from '../../core/store/sql';
import { RUN_KINDS } from '../gate/operation';
import { REMARK } from '../loop/remarks';
import { ASSESSMENT, runSummary } from '../loop/run-views';
import { RUN_STATES } from '../loop/runs';
import { runVisibleTo } from '../loop/sharing';
import { SYSTEM_AUTHOR } from '../loop/transcript';

const TASK_LENGTH = 200;
const EXPLANATION_LENGTH = 500;

const trigger = z.enum(['user', 'alert', 'scheduled']);
export type Trigger = z.output<typeof trigger>;

export const execution = runSummary
  .pick({
    id: true,
    kind: true,
    subjectId: true,
    parentId: true,
    agentId: true,
    user: true,
    state: true,
    failure: true,
    assessment: true,
    remark: true,
    dryRun: true,
    inputTokens: true,
    outputTokens: true,
    createdAt: true,
    endedAt: true,
  })
  .extend({
    agent: z.string().nullable(),
    trigger,
    task: z.string().describe("The start of its prompt, or its operator's name"),
    explanation: z.string().nullable().describe('The start of its answer'),
    iterations: z.int(),
    toolCalls: z.int(),
    durationMs: z.int().describe('From its creation to its end, or to now'),
  });
type Execution = z.output<typeof execution>;

const instant = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'Expected a date such as 2030-01-31, or a time such as 2030-01-31T22:00:00Z',
});

export const historyFilter = pageRequest.extend({
  agentId: id.optional(),
  state: z.enum(RUN_STATES).optional(),
  trigger: trigger.optional(),
  kind: z.enum(RUN_KINDS).optional(),
  from: instant.optional().describe('Started at or after this time, or on or after this UTC day'),
  to: instant.optional().describe('Started at or before this time, or on or before this UTC day'),
});

/** An expression on the nearest `runs`. Chat turns and replays count as triggered by a user. */
const OWN_TRIGGER = sql`coalesce(runs.trigger, case
  when runs.kind <> 'operator' or runs.replay_of <> '{}' then 'user'
  when exists (select from executions where run_id = runs.id and reason = 'alarm') then 'alert'
  else 'scheduled' end)`;

/** A delegated run has the trigger of its root. */
const TRIGGER = sql`case when runs.parent_id is null then ${OWN_TRIGGER} else (
  select ${OWN_TRIGGER} from (select * from runs root where root.id = runs.root_id) runs) end`;

export async function listHistory(
  db: Db,
  actor: Actor,
  filter: z.output<typeof historyFilter>,
): Promise<Page<Execution>> {
  const { agentId, state, trigger, kind, from, to } = filter;
  const condition = allOf(
    runVisibleTo(actor),
    agentId && sql`runs.agent_id = ${agentId}`,
    state && sql`runs.state = ${state}`,
    trigger && sql`${TRIGGER} = ${trigger}`,
    kind && sql`runs.kind = ${kind}`,
    from && sql`runs.created_at >= ${new Date(from)}`,
    to && sql`runs.created_at <= ${new Date(to.includes('T') ? to : `${to}T23:59:59.999Z`)}`,
  );
  const rows = await db.all<Execution>`
    with page as (
      select runs.id, ${TRIGGER} as trigger from runs where ${condition} ${newestFirst(sql`runs.id`, filter)})
    select id, page.trigger, kind, subject_id, parent_id, agent_id, state, failure, dry_run, input_tokens, output_tokens,
      created_at, ended_at, left(explanation, ${EXPLANATION_LENGTH}) as explanation, ${ASSESSMENT} as assessment,
      ${REMARK} as remark,
      (select name from principals where id = runs.user_id) as "user",
      (select name from agents where id = runs.agent_id) as agent,
      coalesce(
        (select name from operators where runs.kind = 'operator' and runs.parent_id is null and id = runs.subject_id),
        (select split_part(left(body->>'text', ${TASK_LENGTH}), e'\n\n', 1) from steps where run_id = runs.id and position = 0),
        '') as task,
      (select count(*) from steps where run_id = runs.id and body->>'provider' <> ${SYSTEM_AUTHOR}) as iterations,
      (select count(*) from calls where run_id = runs.id) as tool_calls,
      (extract(epoch from coalesce(ended_at, now()) - created_at) * 1000)::bigint as duration_ms
    from page join runs using (id) order by id desc`;
  return toPage(rows, filter);
}
