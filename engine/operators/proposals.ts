import type { Actor } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { requireFound } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { canReadScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { getApproval } from '../gate/approval-views';
import { type Approval, loadApproval } from '../gate/approvals';
import { isApprovalStillValid } from '../gate/decisions';
import { dataSection } from '../loop/prompts';
import { appendStep, insertCall } from '../loop/transcript';
import { beginIteration } from '../tasks/advance';
import type { Task } from '../tasks/tasks';
import { notifyProposers } from './notify';

/** How many characters of the operator's evidence a follow-up gets. Each call gets an equal share. */
const EVIDENCE_LENGTH = 20_000;

/** Notifies the operators of a decided proposal. If it was approved, starts the task that makes the call. */
export async function followUpProposal(tx: Db, approvalId: number): Promise<void> {
  const decided = await tx.run`
    update approvals set followed_up = true where id = ${approvalId} and proposal and state <> 'pending' and not followed_up`;
  if (!decided) return;

  const approval = requireFound(await loadApproval(tx, approvalId), 'The approval');
  const { state, decider, deciderId, deciderNarrowedTo, decisionReason } = approval;
  const decision = `It was ${state}${decider ? ` by ${decider}` : ''}${decisionReason ? `: ${decisionReason}` : '.'}`;
  if (state !== 'approved') return notifyProposers(tx, approvalId, decision);

  const approver =
    deciderId !== null &&
    (await isApprovalStillValid(tx, approval)) &&
    (await loadActor(tx, deciderId, deciderNarrowedTo));
  if (!approver)
    return notifyProposers(
      tx,
      approvalId,
      `${decision} The approver has lost the right since, so it was not run.`,
    );
  await notifyProposers(tx, approvalId, decision);
  await startFollowUp(tx, approval, approver);
}

/** Code writes the approved call into the transcript, so that no model can alter it. */
async function startFollowUp(tx: Db, approval: Approval, approver: Actor): Promise<void> {
  const description = shorten(`Approved proposal: ${approval.command ?? approval.name}`, 255);
  const task = await tx.one<Task>`
    insert into tasks (owner_id, narrowed_to, description, prompt, model_slot, timezone, approval_id, token_id)
    select ${approver.id}, ${approver.narrowedTo}, ${description}, ${await contextFor(tx, approval, approver)},
      model->>'slot', 'UTC', ${approval.id}, (select decider_token_id from approvals where id = ${approval.id})
    from runs where id = ${approval.runId} returning *`;
  const runId = await beginIteration(tx, task);

  await appendStep(tx, runId, 1, {
    kind: 'reply',
    text: `Making the call that ${approver.name} approved.`,
    provider: 'nocturne',
    model: 'none',
    stop: 'done',
    usage: { inputTokens: 0, cachedTokens: 0, outputTokens: 0 },
    durationMs: 0,
  });
  const callId = await insertCall(tx, runId, 1, approval);
  await tx.run`update approvals set call_id = ${callId} where id = ${approval.id}`;
  await wake(tx, 'task', task.id);
}

/** What the operator knew, as far as the approver may see it. */
async function contextFor(tx: Db, approval: Approval, approver: Actor): Promise<string> {
  const { rationale, evidence } = await getApproval(tx, approver, approval.id);
  const memory = await tx.first`
    select operators.name, current_focus as focus, memento
    from operators join runs on subject_id = operators.id
    where runs.id = ${approval.runId} and ${canReadScope(approver, sql`operators.sight`)}`;
  return [
    'An operator proposed the call that follows, and a person approved it. Check whether it had the effect that was wanted, and report.',
    rationale && dataSection("The operator's reason", rationale),
    rationale !== null && memory && dataSection('The operator', memory),
    ...evidence.map((call) =>
      dataSection(
        'It had seen',
        `${call.name} ${JSON.stringify(call.arguments)}\n${shorten(call.result, Math.min(2000, Math.floor(EVIDENCE_LENGTH / evidence.length)))}`,
      ),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
