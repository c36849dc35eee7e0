import { z } from 'zod';
import type { RightsLimit } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { sendToWorkflows, type WorkflowMessage, wake } from '../../core/store/outbox';
import { defineSetting, readSetting } from '../../core/store/settings';
import { json, type Sql, sql } from '../../core/store/sql';
import { type Call, publishRun } from './calls';
import type { ValidatedCall } from './checks';
import { idsOf } from './checks';
import type { Assessment, Effect, Target } from './operation';

const approvalTimeout = defineSetting({
  name: 'AI.ApprovalTimeout',
  description: 'Seconds until an unanswered approval expires, which rejects the call',
  schema: z
    .int()
    .min(1)
    .max(30 * 86_400),
  default: 86_400,
});

const approvalReminder = defineSetting({
  name: 'AI.ApprovalReminder',
  description: 'Seconds until approvers are reminded of an unanswered approval; 0 never reminds',
  schema: z
    .int()
    .min(0)
    .max(30 * 86_400),
  default: 1800,
});

export const APPROVAL_STATES = ['pending', 'approved', 'rejected', 'expired', 'withdrawn'] as const;

export interface Approval {
  id: number;
  runId: number;
  requesterId: number;
  callId: number | null;
  precaution: boolean;
  proposal: boolean;
  /** The id of the first proposal of its reply, if that held several. */
  groupId: number | null;
  alarmIds: number[];
  name: string;
  arguments: Record<string, unknown>;
  fingerprint: string;
  effect: Effect;
  reason: string | null;
  command: string | null;
  targets: Target[];
  notBefore: Date | null;
  state: (typeof APPROVAL_STATES)[number];
  ticket: string | null;
  firstApproverId: number | null;
  deciderId: number | null;
  deciderNarrowedTo: RightsLimit;
  decider: string | null;
  decisionReason: string | null;
  /** The decision is recent enough to assume that the situation has not changed since. */
  fresh: boolean | null;
  overdue: boolean;
}

export function selectApproval(db: Db, condition: Sql): Promise<Approval | undefined> {
  return db.first<Approval>`
    select approvals.*, decider.name as decider, decided_at > now() - interval '15 minutes' as fresh,
      expires_at <= now() as overdue
    from approvals left join principals decider on decider.id = decider_id
    where ${condition} order by approvals.id desc limit 1`;
}

export async function loadApproval(db: Db, approvalId: number): Promise<Approval | undefined> {
  return selectApproval(db, sql`approvals.id = ${approvalId}`);
}

export function latestApproval(db: Db, callId: number): Promise<Approval | undefined> {
  return selectApproval(db, sql`call_id = ${callId}`);
}

/** The approval and the proposals that are decided together with it, in the order in which they run. */
export async function lockGroup(tx: Db, approvalId: number): Promise<Approval[]> {
  const ids = await tx.column<number>`
    select id from approvals where id = ${approvalId} or group_id = (select group_id from approvals where id = ${approvalId})
    order by id for no key update`;
  const group: Approval[] = [];
  for (const id of ids) group.push(requireFound(await loadApproval(tx, id), 'The approval'));
  return group;
}

/** The arguments that an approval covers. Two calls that differ only in their stated reason are the same call. */
export function withoutRationale(input: unknown, { rationale }: Assessment): unknown {
  if (rationale === undefined) return input;
  return Object.fromEntries(Object.entries(input as object).filter(([name]) => name !== 'rationale'));
}

/** Opens an approval for this exact call. */
export async function openApproval(
  tx: Db,
  call: Call,
  { assessment, fingerprint }: ValidatedCall,
): Promise<Approval> {
  const proposal = call.onWrite === 'propose';
  await withdrawApprovals(tx, sql`call_id = ${call.id}`, 'Its target changed');

  const { effect, reason, command, targets = [] } = assessment;
  const precaution = effect === 'read' && !assessment.needsApproval;
  const timeout = call.patienceSeconds ?? (await readSetting(tx, approvalTimeout));
  const reminder = await readSetting(tx, approvalReminder);
  const { id } = await tx.one<{ id: number }>`
    insert into approvals (run_id, requester_id, call_id, precaution, proposal, name, arguments, fingerprint, effect, reason,
      command, targets, object_ids, not_before, rationale, remind_at, expires_at)
    select run_id, ${call.userId}, ${proposal ? null : call.id}, ${precaution}, ${proposal}, ${call.name}, ${json(withoutRationale(call.arguments, assessment))},
      ${fingerprint}, ${effect}, ${reason}, ${command}, ${json(targets)}, ${idsOf(targets)},
      ${assessment.window?.from}, coalesce(nullif(${assessment.rationale}, ''), body->>'text'),
      now() + make_interval(secs => nullif(${reminder}, 0)), now() + make_interval(secs => ${timeout})
    from steps where run_id = ${call.runId} and position = ${call.position}
    returning id`;

  await linkAlarms(tx, [id], idsOf(targets));
  await publishRun(tx, call.runId);
  await wake(tx, 'approval', id);
  return requireFound(await loadApproval(tx, id), 'The approval');
}

/**
 * Links approvals to the active alarms that they are assumed to fix: those of their run that are on these nodes, or
 * else all those of their run, or else the most severe ones on these nodes.
 */
export async function linkAlarms(tx: Db, approvalIds: number[], nodeIds: number[]): Promise<void> {
  await tx.run`
    update approvals set alarm_ids = array(
      select alarms.id from alarms left join objects on objects.id = object_id
      cross join lateral (
        select alarms.id = any(root.alarm_ids) as of_run, coalesce(path && ${nodeIds}::integer[], false) as on_nodes) link
      where active and (of_run or on_nodes)
      order by of_run desc, on_nodes desc, severity desc fetch first 1 row with ties)
    from runs join runs root on root.id = runs.root_id
    where approvals.id = any(${approvalIds}) and runs.id = approvals.run_id`;
}

export async function withdrawApprovals(tx: Db, condition: Sql, reason: string): Promise<void> {
  await closeApproval(tx, condition, { state: 'withdrawn', reason });
}

export async function expireIfDue(tx: Db, approvalId: number): Promise<void> {
  await closeApproval(tx, sql`id = ${approvalId} and expires_at <= now()`, { state: 'expired' });
}

/** Every approval leaves the `pending` state through this function. One that is not approved takes its group along. */
export async function closeApproval(
  tx: Db,
  condition: Sql,
  { state, reason }: { state: Approval['state']; reason?: string },
  deciderId?: number,
): Promise<void> {
  const closed = await tx.all<{ id: number; runId: number; proposal: boolean; groupId: number | null }>`
    update approvals set state = ${state}, decider_id = ${deciderId}, decision_reason = ${reason}, decided_at = now()
    where state = 'pending' and (${condition}) returning id, run_id, proposal, group_id`;
  for (const { id, runId, proposal } of closed) {
    const message: WorkflowMessage = deciderId ? { name: 'decision', aboutId: id } : { name: 'wake' };
    await sendToWorkflows(tx, 'approval', [id], message);
    if (!proposal && state !== 'withdrawn') await sendToWorkflows(tx, 'run', [runId], message);
    await publishRun(tx, runId);
  }
  const groupIds = closed.flatMap(({ groupId }) => groupId ?? []);
  if (state !== 'approved' && groupIds.length > 0)
    await closeApproval(tx, sql`group_id = any(${groupIds})`, { state, reason }, deciderId);
}
