import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { canReadRequesterScope } from '../../core/estate/read-scope';
import { joinVisibleSource } from '../../core/estate/sources';
import { PLATFORMS } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { approvalSummary, summarizeApproval } from './approval-summary';
import { APPROVAL_STATES, loadApproval } from './approvals';
import { CALL_STATUSES } from './calls';
import { restrictions, restrictionsOn } from './change-policy';
import { classOf, commandClass } from './classes';
import { approvalVisibleTo, refusalOf } from './decisions';
import { outcome, outcomesOfApprovals } from './outcomes';

export const approvalView = z.object({
  id,
  state: z.enum(APPROVAL_STATES),
  runId: id,
  callId: id.nullable(),
  requester: z.string(),
  proposal: z.boolean().describe('No run waits for it; approving it starts a follow-up task'),
  groupIds: z
    .array(id)
    .describe('The proposals of its reply, in order, if there are several. None runs until all are approved'),
  alarmIds: z.array(id).describe('The alarms that it is meant to fix'),
  outcome: outcome.nullable().describe('What became of the call. Null unless it is approved'),
  function: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  command: z.string().nullable(),
  targets: z.array(
    z.object({
      id,
      name: z.string(),
      endpoint: z.string().optional(),
      platform: z.enum(PLATFORMS).optional(),
      wave: z.int().optional().describe('Nodes in one wave are changed together. Without it, one at a time'),
    }),
  ),
  class: commandClass,
  reason: z.string().nullable().describe('Why it needs approval'),
  rationale: z.string().nullable().describe('The reason that the model gave for the call'),
  warnings: z.array(z.string()),
  ticket: z.string().nullable(),
  firstApprover: z
    .string()
    .nullable()
    .describe('The first person to approve, when the change policy requires two'),
  decider: z.string().nullable(),
  decisionReason: z.string().nullable(),
  notBefore: timestamp.nullable().describe('The start of the maintenance window, if the change has one'),
  createdAt: timestamp,
  expiresAt: timestamp,
  decidedAt: timestamp.nullable(),
});
export type ApprovalView = z.output<typeof approvalView>;

const MAX_EVIDENCE = 200;

const evidenceView = z.object({
  id,
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  status: z.enum(CALL_STATUSES),
  result: z.string(),
});

export const approvalDetail = approvalView.extend({
  summary: approvalSummary.describe('The facts to judge it by, each on one line'),
  policy: restrictions.describe('What the change policy currently requires for this approval'),
  whyNotApprove: z.string().nullable().describe("Null if the caller's rights allow approving it"),
  mayReject: z.boolean(),
  evidence: z
    .array(evidenceView)
    .describe('The calls that the run made before it asked for approval, also reads that failed'),
  evidenceLeftOut: z
    .int()
    .describe(`How many earlier calls are left out. Only the last ${MAX_EVIDENCE} are listed`),
});

export const approvalFilter = pageRequest.extend({
  ids: z.array(id).max(100).optional(),
  state: z.enum(APPROVAL_STATES).optional(),
  runId: id.optional(),
});

export async function selectApprovals(
  db: Db,
  actor: Actor,
  condition: Sql,
  ending: Sql = sql``,
): Promise<ApprovalView[]> {
  const visible = allOf(
    approvalVisibleTo(actor),
    // Without a target, the arguments could mention any object that the requester can read.
    sql`object_ids <> '{}' or ${canReadRequesterScope(actor)}`,
  );
  const rows = await db.all<Omit<ApprovalView, 'outcome'>>`
    select approvals.id, state, run_id, call_id, requester.name as requester, proposal, approvals.name as function,
      arguments, command, targets, ${classOf(sql`effect`)} as class, reason, decider.name as decider,
      decision_reason, not_before, approvals.created_at, expires_at, decided_at,
      case when ${canReadRequesterScope(actor)} then rationale end as rationale,
      array(select id from approvals member where member.group_id = approvals.group_id order by id) as group_ids,
      array(select alarms.id from alarms ${joinVisibleSource(actor, sql`alarms.object_id`)}
        where alarms.id = any(approvals.alarm_ids) order by alarms.id) as alarm_ids,
      array(
        (select format('%s rejected this before, as approval %s. Their reason: %s',
          (select name from principals where id = earlier.decider_id), earlier.id, coalesce(earlier.decision_reason, 'none given'))
        from approvals earlier
        where approvals.proposal and approvals.state = 'pending' and earlier.proposal and earlier.state = 'rejected'
          and earlier.id < approvals.id and (earlier.fingerprint = approvals.fingerprint
            or (earlier.command, earlier.object_ids) = (approvals.command, approvals.object_ids))
        order by earlier.id desc limit 1)
        union all
        select format('Nobody knows yet whether an earlier change to %s took effect: %s', node_name, ledger.command)
        from ledger where ledger.state = 'unknown' and node_id = any(object_ids)
        union all
        select case when ${canReadRequesterScope(actor)} then suspect else 'The run has read suspect text.' end
        from runs where runs.id = approvals.run_id and suspect is not null
        union all
        select distinct 'This work came back with a backup. The change may already have been made since.'
        from runs asking join holds on holds.run_id = asking.root_id
          or (asking.kind = 'task' and holds.task_id = asking.subject_id and holds.iteration = asking.iteration)
        where asking.id = approvals.run_id and holds.restored
      ) as warnings,
      ticket, (select name from principals where id = first_approver_id) as first_approver
    from approvals
    join principals requester on requester.id = requester_id
    left join principals decider on decider.id = decider_id
    where ${visible} and ${condition} ${ending}`;
  const outcomes = await outcomesOfApprovals(
    db,
    rows.flatMap(({ id, state }) => (state === 'approved' ? [id] : [])),
  );
  return rows.map((row) => ({ ...row, outcome: outcomes.get(row.id) ?? null }));
}

export async function listApprovals(
  db: Db,
  actor: Actor,
  filter: z.output<typeof approvalFilter>,
): Promise<Page<ApprovalView>> {
  const condition = allOf(
    filter.ids && sql`approvals.id = any(${filter.ids})`,
    filter.state && sql`state = ${filter.state}`,
    filter.runId && sql`run_id = ${filter.runId}`,
  );
  return toPage(await selectApprovals(db, actor, condition, newestFirst(sql`approvals.id`, filter)), filter);
}

export async function getApproval(
  db: Db,
  actor: Actor,
  approvalId: number,
): Promise<z.output<typeof approvalDetail>> {
  const [row] = await selectApprovals(db, actor, sql`approvals.id = ${approvalId}`);
  const approval = requireFound(row, `Approval ${approvalId}`);
  const evidence = await db.all<z.output<typeof evidenceView> & { total: number }>`
    select calls.id, calls.name, calls.arguments, status, result, count(*) over () as total
    /* A settled call's result is not null. */
    from calls join approvals on approvals.run_id = calls.run_id
    where approvals.id = ${approvalId} and settled_at <= approvals.created_at
      and (looked or (status = 'error' and coalesce(calls.effect, 'read') = 'read'))
      and ${allObjectsAllow(actor, sql`calls.object_ids`)}
      and (calls.object_ids <> '{}' or ${canReadRequesterScope(actor)})
    order by calls.id desc limit ${MAX_EVIDENCE}`;
  const policy = await restrictionsOn(
    db,
    approval.class === 'write' ? approval.targets : [],
    approval.notBefore,
  );
  const stored = requireFound(await loadApproval(db, approvalId), `Approval ${approvalId}`);
  return {
    ...approval,
    policy,
    whyNotApprove: await refusalOf(db, actor, stored, 'approved'),
    mayReject: (await refusalOf(db, actor, stored, 'rejected')) === null,
    // The rationale is null for exactly those who may not read the model's words.
    summary: await summarizeApproval(db, approvalId, approval.rationale !== null),
    evidence: evidence.reverse().map(({ total: _, ...call }) => call),
    evidenceLeftOut: (evidence[0]?.total ?? 0) - evidence.length,
  };
}

/** An approval and the proposals that are decided together with it, in order. Those that the actor cannot see are left out. */
export async function getApprovalGroup(
  db: Db,
  actor: Actor,
  approvalId: number,
): Promise<z.output<typeof approvalDetail>[]> {
  const approval = await getApproval(db, actor, approvalId);
  if (approval.groupIds.length === 0) return [approval];
  const visible = await selectApprovals(
    db,
    actor,
    sql`approvals.id = any(${approval.groupIds})`,
    sql`order by approvals.id`,
  );
  const group = [];
  for (const { id } of visible) group.push(id === approvalId ? approval : await getApproval(db, actor, id));
  return group;
}
