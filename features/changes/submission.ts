import { Refusal, requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { json } from '../../core/store/sql';
import { loadCall } from '../../engine/gate/calls';
import type { ValidatedCall } from '../../engine/gate/checks';
import { evaluateCall, type SystemContext } from '../../engine/gate/evaluate-call';
import { Asleep, type Assessment, type CallContext, type Context } from '../../engine/gate/operation';
import { hasUnreadFiles, loadFleet } from './fleet';
import { wavesOf, windowOf } from './plan';
import { type Change, findChange, lockChange, updateChange } from './records';
import { renderPlan, sectionsOf } from './render';
import { validatePlan } from './validate-plan';

/** The call sleeps until the change settles it, so this only has to be longer than any change takes. */
const SLEEP_MS = 365 * 86_400_000;

/** The whole plan is the call's command, so the gate's fingerprint binds an approval to every line of it. */
export async function assessChange({ db, actor }: Context, changeId: number): Promise<Assessment> {
  const change = await findChange(db, actor, changeId);
  const { plan } = change;
  if (change.endedAt)
    throw new Refusal('conflict', `Change ${changeId} has ended (${change.state}). Draft a new one.`);
  const fleet = await loadFleet(db, actor, change);
  const reason = await validatePlan(db, fleet, plan);
  if (hasUnreadFiles(plan, fleet))
    throw new Refusal(
      'conflict',
      `Change ${changeId} has no diff of its files yet. Call read-change-files first.`,
    );

  // A missed window changes the text, so that a person is asked again and sees why.
  const window = windowOf(plan);
  const missed = window !== undefined && window.until <= new Date() && !(await hasSent(db, change));
  return {
    effect: 'write',
    needsApproval: true,
    restoresSecrets: true,
    reason: [plan.description, reason].filter(Boolean).join('\n\n'),
    targets: fleet.targets,
    command: renderPlan(
      `Change ${changeId}: ${plan.title}`,
      sectionsOf(plan, fleet, missed || change.windowWaived),
    ),
    window: missed || change.windowWaived ? undefined : window,
  };
}

export async function hasSent(db: Db, { callId }: Change): Promise<boolean> {
  return (await db.first`select from ledger where call_id = ${callId} limit 1`) !== undefined;
}

/** Hands an approved call to the change's workflow, in the same transaction as the gate's last check. */
export async function beginChange(context: CallContext, changeId: number): Promise<Asleep> {
  const { db, actor, assessment } = context;
  const callId = requireFound(context.call, 'The call').id;
  const change = await lockChange(db, actor, changeId);
  // The gate read the plan before this lock was held.
  const { command } = await assessChange(context, changeId);
  if (command !== assessment.command)
    throw new Refusal('conflict', `Change ${changeId} was edited meanwhile`);

  if (change.state === 'draft') {
    const nodes = wavesOf(change.plan, assessment.targets ?? []).flatMap((targets, index) =>
      targets.map((target) => ({ target, wave: index + 1 })),
    );
    await db.run`
      insert into change_nodes (change_id, node_id, position, wave, target)
      select ${changeId}, (node->'target'->>'id')::integer, position, (node->>'wave')::integer, node->'target'
      from json_array_elements(${json(nodes)}) with ordinality as given(node, position)`;
    const windowWaived = change.plan.window !== null && !assessment.window;
    await updateChange(db, changeId, { state: 'running', callId, windowWaived });
    await wake(db, 'change', changeId);
  } else if (change.callId !== callId) {
    throw new Refusal('conflict', `Change ${changeId} is already under way`);
  }
  return new Asleep(new Date(Math.max(Date.now(), assessment.window?.from.getTime() ?? 0) + SLEEP_MS));
}

export type ProceedDecision =
  | { allowed: true; intent: ValidatedCall }
  /** `gateDecides`: the call is still open, and the gate would refuse it or ask again. */
  | { allowed: false; why: string; gateDecides?: true };

/**
 * Decides whether the change may continue now. The conditions are stricter for starting a node than for finishing one.
 */
export async function checkMayProceed(
  services: SystemContext,
  change: Change,
  aim: 'begin' | 'finish',
): Promise<ProceedDecision> {
  const { stopReason, cancelled, callId } = change;
  if (stopReason && (cancelled || aim === 'begin'))
    return { allowed: false, why: cancelled ? 'The change was cancelled.' : stopReason };
  const call = callId === null ? undefined : await loadCall(services.db, callId);
  if (call?.status !== 'open') return { allowed: false, why: "The change's task was cancelled." };

  const evaluation = await evaluateCall(services, call);
  if (evaluation.verdict !== 'run') {
    const why =
      evaluation.verdict === 'settle'
        ? evaluation.outcome.text
        : 'Its approval no longer holds: the approver, the policy or a node has changed.';
    // Nobody is asked about a playbook's change, so it ends and does not become a draft.
    return call.standingApprovalId === null
      ? { allowed: false, why, gateDecides: true }
      : { allowed: false, why };
  }
  const { window } = evaluation.intent.assessment;
  if (aim === 'begin' && window && window.until <= new Date())
    return { allowed: false, why: 'The window has ended.' };
  return { allowed: true, intent: evaluation.intent };
}
