import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { ALARMS_TOPIC } from '../../core/estate/alarms';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { latestApproval } from '../../engine/gate/approvals';
import { requireControl } from '../../engine/gate/checks';
import { clearCalls } from '../../engine/gate/clear';
import type { Assessment, CallContext, Context } from '../../engine/gate/operation';
import { appendOwnCall } from '../../engine/loop/replies';
import { createRun } from '../../engine/loop/runs';
import { resolveFleet, validatePlan } from '../changes';
import { findPlaybook, isApprovalOf, lockToChange, nameOf, SUBMIT } from './records';
import { renderPlaybook } from './render';

/** The whole playbook is the call's command, so the gate's fingerprint binds an approval to every line of it. */
export async function assessPlaybook({ db, actor }: Context, id: number): Promise<Assessment> {
  const playbook = await findPlaybook(db, actor, id);
  if (playbook.state === 'active' || playbook.state === 'retired')
    throw new Refusal('conflict', `Playbook ${id} is already ${playbook.state}`);
  if (playbook.expiresAt <= new Date())
    throw new Refusal('conflict', `Playbook ${id} has expired. Edit it to give it a new expiry.`);
  const fleet = await resolveFleet(db, actor, playbook.nodeIds, playbook.plan);
  const risk = await validatePlan(db, fleet, playbook.plan);
  return {
    effect: 'write',
    needsApproval: true,
    reason: [playbook.plan.description, playbook.reason && `It was suspended. ${playbook.reason}`, risk]
      .filter(Boolean)
      .join('\n\n'),
    targets: fleet.targets,
    command: renderPlaybook(playbook, fleet),
  };
}

/** A run of a playbook has no model. It makes one call, and ends with it. */
export function createPlaybookRun(tx: Db, actor: Actor, playbookId: number, prompt: string): Promise<number> {
  return createRun(tx, {
    kind: 'playbook',
    subjectId: playbookId,
    iteration: 1,
    userId: actor.id,
    narrowedTo: actor.narrowedTo ?? null,
    tokenId: actor.tokenId,
    model: { slot: 'background' },
    prompt,
  });
}

/** A person's request passes through the same gate as a model's. Returns the id of the approval that it opens. */
export async function requestApproval(context: Context, id: number): Promise<number> {
  const { db, actor } = context;
  const playbook = await lockToChange(db, actor, id);
  const [pending] = await db.column<number>`
    select approvals.id from approvals join runs on runs.id = run_id
    where ${isApprovalOf(sql`${id}`)} and approvals.state = 'pending' and kind = 'playbook'`;
  if (pending) return pending;
  await requireControl(db, actor, (await assessPlaybook(context, id)).targets);

  const runId = await createPlaybookRun(db, actor, id, `Ask for approval of playbook ${id}.`);
  const callId = await appendOwnCall(
    db,
    runId,
    1,
    `${actor.name} asks that ${nameOf(playbook)} may run by itself.`,
    {
      name: SUBMIT,
      arguments: { id },
    },
  );
  await clearCalls(context, runId);
  const approval = await latestApproval(db, callId);
  if (!approval) {
    const [why] = await db.column<string | null>`select result from calls where id = ${callId}`;
    throw new Refusal('conflict', why ?? `Playbook ${id} cannot be approved now`);
  }
  await wake(db, 'run', runId);
  return approval.id;
}

/** Makes the approval of this call a standing one, in the same transaction as the gate's last check. */
export async function activatePlaybook(context: CallContext, id: number): Promise<string> {
  const { db, actor, assessment } = context;
  const playbook = await lockToChange(db, actor, id);
  // The gate read the playbook before this lock was held.
  if ((await assessPlaybook(context, id)).command !== assessment.command)
    throw new Refusal('conflict', `Playbook ${id} was edited meanwhile`);
  const approval = context.call && (await latestApproval(db, context.call.id));
  if (approval?.state !== 'approved') throw new Refusal('conflict', `Playbook ${id} has not been approved`);

  await db.run`
    with approval as (update approvals set standing = true where id = ${approval.id} returning id, decided_at)
    update playbooks set state = 'active', reason = null, approval_id = approval.id, since = decided_at
    from approval where playbooks.id = ${id}`;
  // An alarm may have come since the decision.
  await publish(db, ALARMS_TOPIC);
  return `${nameOf(playbook)} is active until ${playbook.expiresAt.toISOString()}. It acts on new alarms only.`;
}
