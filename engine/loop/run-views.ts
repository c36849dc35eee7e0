import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { epochAt } from '../../core/store/epoch';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { CALL_STATUSES, SETTLED_STATUS } from '../gate/calls';
import { classOf, commandClass } from '../gate/classes';
import { RUN_KINDS } from '../gate/operation';
import { RUNNING_WRITE, runningWrite } from '../gate/progress';
import { IS_RECORDED } from '../gate/record';
import { WAIT_REASON } from './admission';
import { cause } from './causes';
import { evidenceItem } from './evidence';
import { REMARK, remark } from './remarks';
import { RUN_FAILURES, RUN_STATES } from './runs';
import { runOverseenBy, runVisibleTo } from './sharing';

export const assessment = z
  .enum(['evidenced', 'unknown'])
  .nullable()
  .describe('`unknown` when its explanation cites no evidence, whatever it says');

export const ASSESSMENT = sql`case when runs.state = 'completed' then
  case when json_array_length(runs.evidence) > 0 then 'evidenced' else 'unknown' end end`;

export const runSummary = z.object({
  id,
  kind: z.enum(RUN_KINDS),
  subjectId: id.describe('The task, operator or chat that it belongs to'),
  iteration: z.int(),
  user: z.string(),
  state: z.enum(RUN_STATES),
  retrying: z.string().nullable().describe('The provider error, while the run waits to retry'),
  waitReason: z.string().nullable().describe('Why it, or a run that it delegated to, is queued'),
  failure: z.enum(RUN_FAILURES).nullable(),
  explanation: z.string().nullable(),
  assessment,
  remark,
  evidence: z.array(evidenceItem),
  causes: z
    .array(cause)
    .nullable()
    .describe('The root causes that it found. Empty if it found nothing wrong, and null if it did not say'),
  uncited: z.boolean().describe('The run gathered evidence, but its explanation cites none of it'),
  suspect: z.string().nullable().describe('Why the injection guard distrusts text that the run has read'),
  approvalIds: z.array(id).describe('The approvals that it, or a run that it delegated to, waits for'),
  questionIds: z.array(id).describe('The questions that it, or a run that it delegated to, waits for'),
  parentId: id.nullable().describe('The run that delegated to it'),
  rootId: id,
  agentId: id.nullable(),
  dryRun: z.boolean(),
  replayOf: id.nullable(),
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  workflowId: z.string(),
  createdAt: timestamp,
  endedAt: timestamp.nullable(),
});
export type RunSummary = z.output<typeof runSummary>;

export const callView = z.object({
  id,
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  status: z.enum(CALL_STATUSES),
  recorded: z
    .boolean()
    .describe('A replay took its status and result from the earlier run, and sent nothing'),
  settledLater: z.boolean().describe('Its outcome was unknown when the model was given the result'),
  class: commandClass.nullable(),
  result: z.string().nullable().describe('What the model was given'),
  outputLength: z.int().nullable().describe('Set when the whole output is longer than the result'),
  running: runningWrite
    .nullable()
    .describe('The progress of a write that has been running for a few seconds'),
  approvalId: id.nullable(),
  childRunId: id.nullable().describe('The run that it delegated to'),
  suspect: z.string().nullable(),
  durationMs: z.int(),
});

export const stepView = z.object({
  position: z.int(),
  kind: z.enum(['prompt', 'notice', 'reply', 'compaction']),
  text: z.string(),
  provider: z.string().nullable(),
  model: z.string().nullable(),
  usage: z
    .object({
      inputTokens: z.int(),
      cachedTokens: z.int(),
      cacheWriteTokens: z.int().optional(),
      outputTokens: z.int(),
    })
    .nullable(),
  durationMs: z.int().nullable(),
  calls: z.array(callView),
  createdAt: timestamp,
});
export type StepView = z.output<typeof stepView>;

export const runDetail = runSummary.extend({ steps: z.array(stepView) });

export const runFilter = pageRequest.extend({
  ids: z.array(id).max(100).optional(),
  kind: z.enum(RUN_KINDS).optional(),
  subjectId: id.optional(),
  state: z.enum(RUN_STATES).optional(),
  rootId: id.optional().describe('A run and all that it delegated'),
});

const OPEN_CALLS = sql`(
  select calls.id from runs below join calls on calls.run_id = below.id
  where runs.ended_at is null and below.root_id = runs.root_id and runs.id = any(below.ancestors || below.id)
    and status = 'open')`;

/** An expression on `runs`: why the run, or a run that it delegated to, is queued. */
export const QUEUED_BECAUSE = sql`(
  select ${WAIT_REASON} from runs below
  where runs.ended_at is null and below.root_id = runs.root_id and runs.id = any(below.ancestors || below.id)
    and below.state = 'queued' and below.queued_at is not null
  order by below.id limit 1)`;

const WORKFLOW_ID = sql`concat_ws('@', 'run-' || runs.id, nullif(${epochAt(sql`runs.ended_at`)}, ''))`;

export function selectRuns(db: Db, condition: Sql): Promise<RunSummary[]> {
  return db.all<RunSummary>`
    select runs.id, runs.kind, subject_id, iteration, principals.name as "user", state, outage as retrying, failure,
      ${QUEUED_BECAUSE} as wait_reason, explanation, evidence, uncited, suspect, parent_id, root_id, agent_id,
      array(select id from approvals where state = 'pending' and call_id in ${OPEN_CALLS} order by id) as approval_ids,
      array(select id from questions where answer is null and call_id in ${OPEN_CALLS} order by id) as question_ids,
      dry_run, replay_of[cardinality(replay_of)] as replay_of, input_tokens, cached_tokens,
      output_tokens, ${WORKFLOW_ID} as workflow_id, runs.created_at, ended_at,
      ${ASSESSMENT} as assessment, ${REMARK} as remark, report->'causes' as causes
    from runs join principals on principals.id = user_id where ${condition}`;
}

export async function listRuns(
  db: Db,
  actor: Actor,
  filter: z.output<typeof runFilter>,
): Promise<Page<RunSummary>> {
  const condition = allOf(
    runVisibleTo(actor),
    filter.ids && sql`runs.id = any(${filter.ids})`,
    filter.kind && sql`runs.kind = ${filter.kind}`,
    filter.subjectId && sql`subject_id = ${filter.subjectId}`,
    filter.state && sql`state = ${filter.state}`,
    filter.rootId && sql`root_id = ${filter.rootId}`,
  );
  return toPage(await selectRuns(db, sql`${condition} ${newestFirst(sql`runs.id`, filter)}`), filter);
}

export async function mayCancelRun(db: Db, actor: Actor, runId: number): Promise<boolean> {
  return (await db.run`select from runs where id = ${runId} and ${runOverseenBy(actor)}`) > 0;
}

export async function getRun(db: Db, actor: Actor, runId: number): Promise<RunSummary> {
  const [run] = await selectRuns(db, sql`runs.id = ${runId} and ${runVisibleTo(actor)}`);
  return requireFound(run, `Run ${runId}`);
}

/** A run's own steps from a position on. Check first that the reader may see the run. */
export function listSteps(db: Db, runId: number, from = 0): Promise<StepView[]> {
  return db.all<StepView>`
    select position, body->>'kind' as kind, coalesce(body->>'text', body->>'summary') as text, created_at,
      body->>'provider' as provider, body->>'model' as model, body->'usage' as usage, body->'durationMs' as duration_ms,
      array(
        select json_build_object('id', id, 'name', name, 'arguments', arguments, 'status', ${SETTLED_STATUS}, 'result', result,
          'class', ${classOf(sql`effect`)}, 'outputLength', length(output), 'durationMs', duration_ms,
          'suspect', suspect, 'childRunId', (select id from runs where parent_call_id = calls.id),
          'recorded', ${IS_RECORDED}, 'settledLater', calls.status <> ${SETTLED_STATUS},
          'running', ${RUNNING_WRITE},
          'approvalId', (select max(id) from approvals where call_id = calls.id))
        from calls where calls.run_id = steps.run_id and calls.position = steps.position order by id
      ) as calls
    from steps where run_id = ${runId} and position >= ${from} order by position`;
}

export const callOutput = z.object({
  id,
  runId: id,
  name: z.string(),
  status: z.enum(CALL_STATUSES),
  output: z.string(),
});

export async function getCallOutput(
  db: Db,
  actor: Actor,
  callId: number,
): Promise<z.output<typeof callOutput>> {
  const call = await db.first<z.output<typeof callOutput>>`
    select calls.id, run_id, name, ${SETTLED_STATUS} as status, coalesce(output, result, '') as output
    from calls join runs on runs.id = run_id where calls.id = ${callId} and ${runVisibleTo(actor)}`;
  return requireFound(call, `Call ${callId}`);
}
