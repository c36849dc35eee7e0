import { createHash } from 'node:crypto';
import { type Actor, hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { loadBearer } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import { findHandledAlarm } from '../../core/estate/alarm-hold';
import { containsPlaceholder } from '../../core/redact';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { type Approval, latestApproval, withoutRationale } from './approvals';
import type { Call, CallOutcome } from './calls';
import { restrictionsOn } from './change-policy';
import type { ValidatedCall } from './checks';
import { assess, authoriseCall, idsOf, requireControl } from './checks';
import { isApprovalStillValid } from './decisions';
import type { Context } from './operation';
import { checkContacts } from './outside-hosts';
import { disabled, maySkipApproval } from './permissions';
import { recordedOutcome } from './record';
import { whyNotCovered } from './standing-approvals';

export type CallEvaluation =
  | { verdict: 'run'; intent: ValidatedCall }
  | { verdict: 'ask'; intent: ValidatedCall }
  | { verdict: 'propose'; intent: ValidatedCall }
  | { verdict: 'wait'; intent: ValidatedCall }
  | { verdict: 'settle'; intent?: ValidatedCall; outcome: CallOutcome };

const ONLY_READS =
  'This run may only make reads that need no approval, so the call was not made. If it should be, say so in your conclusion.';

export type SystemContext = Omit<Context, 'actor'>;

/**
 * The gate: checks rights, then the effect, then the approval. It changes nothing, so it is called again at
 * each stage, for the last time in the transaction that claims the send.
 */
export async function evaluateCall(services: SystemContext, call: Call): Promise<CallEvaluation> {
  let intent: ValidatedCall | undefined;
  try {
    const [withheld, actor] = await Promise.all([
      readSetting(services.db, disabled),
      actorOf(services.db, call),
    ]);
    intent = await intentOf({ ...services, actor }, call);
    return await evaluateIntent(call, intent, withheld);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { verdict: 'settle', intent, outcome: { status: 'error', text: error.message } };
  }
}

async function intentOf(context: Context, call: Call): Promise<ValidatedCall> {
  const definition = context.registry.find(call.name);
  if (!definition) throw new Refusal('not-found', `There is no function named ${call.name}`);

  const input = authoriseCall(context.actor, definition, call.arguments, call.hasApproval);
  const assessment = await checkContacts(context, await assess(context, definition, input), call.runId);
  const covered = withoutRationale(input, assessment);
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([call.name, covered, assessment.targets, assessment.outside, assessment.command]))
    .digest('hex');
  return { context, definition, input, assessment, fingerprint };
}

/**
 * A run is limited to the rights of the token that started it. An MCP call also needs its token to be valid
 * still.
 */
async function actorOf(db: Db, call: Call): Promise<Actor> {
  const { kind, subjectId, userId, narrowedTo, tokenId, heldBecause, sent } = call;
  // The run was put on hold just after this call was cleared. The call could start work that the hold does
  // not cover.
  if (heldBecause && !sent) throw new Refusal('forbidden', `${heldBecause} The call was not made.`);
  if (kind !== 'mcp') {
    const actor = await loadActor(db, userId, narrowedTo);
    if (actor) return { ...actor, tokenId };
    throw new Refusal('forbidden', 'The user that this run belongs to is disabled');
  }
  const bearer = await loadBearer(db, subjectId);
  if (bearer && hasRight(bearer, 'use-assistant')) return bearer;
  throw new Refusal(
    'forbidden',
    'The token that made this call is revoked, or may no longer use the assistant',
  );
}

async function evaluateIntent(
  call: Call,
  intent: ValidatedCall,
  withheld: string[],
): Promise<CallEvaluation> {
  const { context, definition, assessment } = intent;
  const { effect, command } = assessment;

  if (effect === 'dangerous')
    return settled(intent, 'blocked', `Blocked, and no approval can allow it. ${assessment.reason}`);
  if (containsPlaceholder(command ?? '') && !assessment.restoresSecrets) {
    throw new Refusal(
      'invalid',
      'The command holds a placeholder for a secret, which is never sent to a device',
    );
  }
  if (definition.bookkeeping) return { verdict: 'run', intent };
  if (context.registry.isWithheld(definition, withheld)) {
    throw new Refusal('forbidden', `An admin has disabled ${definition.name}`);
  }

  const recorded = await recordedOutcome(context.db, call, intent);
  if (recorded) return settled(intent, recorded.status, recorded.text);
  const heldBack = assessment.needsApproval || (call.permission === 'ask' && command !== undefined);
  if (effect === 'read' && !heldBack) return { verdict: 'run', intent };
  if (call.onWrite === 'refuse') return settled(intent, 'blocked', ONLY_READS);
  if (call.dryRun) return settled(intent, 'simulated', 'This is a dry run, so the call was not made.');
  if (effect === 'note') return { verdict: 'run', intent };
  if (call.onWrite === 'propose') return evaluateProposal(intent);

  const approval = await latestApproval(context.db, call.id);
  return (
    (effect === 'write' && (await evaluateWrite(call, intent, approval))) ||
    consultApproval(call, intent, approval)
  );
}

async function evaluateProposal(intent: ValidatedCall): Promise<CallEvaluation> {
  const alarmId = await findHandledAlarm(intent.context.db, idsOf(intent.assessment.targets));
  if (!alarmId) return { verdict: 'propose', intent };
  const why = `Not proposed, because a playbook is handling alarm ${alarmId} on this node. You will hear of that alarm again if it is not fixed.`;
  return settled(intent, 'blocked', why);
}

/** Returns undefined when the result depends on the approval. */
async function evaluateWrite(
  call: Call,
  intent: ValidatedCall,
  approval?: Approval,
): Promise<CallEvaluation | undefined> {
  const { db, actor } = intent.context;
  const { targets, outside, window, needsApproval } = intent.assessment;
  // No policy can classify a write to an external system, so it always needs approval.
  if (outside) return undefined;
  await requireControl(db, actor, targets);
  const restrictions = await restrictionsOn(db, targets, window?.from);
  if (restrictions.barred) return settled(intent, 'blocked', restrictions.barred);
  // Once an approval exists, it decides, even in Go Nuts mode.
  const skipsApproval =
    !approval && !needsApproval && (await maySkipApproval(db, actor, call, targets, restrictions));
  return skipsApproval ? { verdict: 'run', intent } : undefined;
}

async function consultApproval(
  call: Call,
  intent: ValidatedCall,
  approval?: Approval,
): Promise<CallEvaluation> {
  if (call.standingApprovalId !== null) {
    const why = await whyNotCovered(call, call.standingApprovalId, intent);
    return why ? settled(intent, 'blocked', why) : { verdict: 'run', intent };
  }
  if (approval?.state === 'rejected') {
    const why = approval.decisionReason ?? 'none given';
    return settled(intent, 'rejected', `${approval.decider} rejected this call. Their reason: ${why}`);
  }
  if (approval?.state === 'expired')
    return settled(intent, 'expired', 'Nobody approved this call in time, so it was not made.');
  if (approval?.fingerprint !== intent.fingerprint) return { verdict: 'ask', intent };
  if (approval.state === 'pending') return { verdict: 'wait', intent };

  const { window } = intent.assessment;
  const fresh = window ? new Date() < window.until : approval.fresh;
  // A write to many nodes only has to start while its approval is fresh. It may finish later.
  const inTime = approval.state === 'approved' && (fresh || call.sent);
  return {
    verdict: inTime && (await isApprovalStillValid(intent.context.db, approval)) ? 'run' : 'ask',
    intent,
  };
}

function settled(intent: ValidatedCall, status: CallOutcome['status'], text: string): CallEvaluation {
  return { verdict: 'settle', intent, outcome: { status, text } };
}
