import type { Actor } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { requireFound } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { canReadScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { getApproval } from '../gate/approval-views';
import { type Approval, lockGroup, withdrawApprovals } from '../gate/approvals';
import { isApprovalStillValid } from '../gate/decisions';
import { dataSection } from '../loop/prompts';
import { appendStep, insertCall } from '../loop/transcript';
import { beginIteration } from '../tasks/advance';
import type { Task } from '../tasks/tasks';
import { notifyProposers, wakeProposers } from './notify';

/** How many characters of the operator's evidence a follow-up gets. Each call gets an equal share. */
const EVIDENCE_LENGTH = 20_000;

/**
 * Once all the proposals of a reply are decided, notifies their operators. If all were approved, starts the task that
 * makes the calls.
 */
export async function followUpProposal(tx: Db, approvalId: number): Promise<void> {
  const group = await lockGroup(tx, approvalId);
  const ids = group.map(({ id }) => id);
  const states = group.map(({ state }) => state);
  if (states.includes('pending')) {
    // An approval that was given can be withdrawn, as when its token is revoked.
    if (states.includes('withdrawn'))
      await withdrawApprovals(tx, sql`id = any(${ids})`, 'A proposal that came with it was withdrawn');
    return;
  }
  if (
    !(await tx.run`update approvals set followed_up = true where id = any(${ids}) and proposal and not followed_up`)
  )
    return;

  const approver = await approverOf(tx, group);
  const hasLostRight = !approver && states.every((state) => state === 'approved');
  for (const { id, state, decider, decisionReason } of group) {
    const decision = `It was ${state}${decider ? ` by ${decider}` : ''}${decisionReason ? `: ${decisionReason}` : '.'}`;
    await notifyProposers(
      tx,
      id,
      hasLostRight ? `${decision} The approver has lost the right since, so it was not run.` : decision,
    );
  }
  // After an approval the operator is woken when the calls have been made, because it would still see the fault now.
  if (approver) await startFollowUp(tx, group, approver);
  else if (hasLostRight || states.includes('rejected')) await wakeProposers(tx, ids);
}

/** The user in whose name the calls are made. Undefined unless every approval is given and still valid. */
async function approverOf(tx: Db, group: Approval[]): Promise<Actor | undefined> {
  for (const approval of group)
    if (approval.state !== 'approved' || !(await isApprovalStillValid(tx, approval))) return undefined;
  const [first] = group;
  return first?.deciderId ? loadActor(tx, first.deciderId, first.deciderNarrowedTo) : undefined;
}

/** Code writes the approved calls into the transcript, so that no model can alter them or their order. */
async function startFollowUp(tx: Db, group: Approval[], approver: Actor): Promise<void> {
  const approval = requireFound(group[0], 'The approval');
  const actions = group.map(({ command, name }) => command ?? name).join(', then ');
  const description = shorten(`Approved proposal: ${actions}`, 255);
  const task = await tx.one<Task>`
    insert into tasks (owner_id, narrowed_to, description, prompt, model_slot, timezone, approval_id, alarm_ids, token_id)
    select ${approver.id}, ${approver.narrowedTo}, ${description}, ${await contextFor(tx, approval, approver)},
      model->>'slot', 'UTC', ${approval.id}, ${approval.alarmIds},
      (select decider_token_id from approvals where id = ${approval.id})
    from runs where id = ${approval.runId} returning *`;
  const runId = await beginIteration(tx, task);

  await appendStep(tx, runId, 1, {
    kind: 'reply',
    text: `Making the ${group.length > 1 ? 'calls' : 'call'} that ${approver.name} approved.`,
    provider: 'nocturne',
    model: 'none',
    stop: 'done',
    usage: { inputTokens: 0, cachedTokens: 0, outputTokens: 0 },
    durationMs: 0,
  });
  for (const member of group) {
    const callId = await insertCall(tx, runId, 1, member);
    await tx.run`update approvals set call_id = ${callId} where id = ${member.id}`;
  }
  // Another reply may have proposed one of these calls too. Approving that as well would make the call twice.
  await withdrawApprovals(
    tx,
    sql`proposal and fingerprint = any(${group.map(({ fingerprint }) => fingerprint)})`,
    `The same call was approved with approval ${approval.id}`,
  );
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
