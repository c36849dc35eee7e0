import { createHash } from 'node:crypto';
import { loadActor } from '../access/load-actor';
import { Refusal } from '../common/errors';
import { containsPlaceholder } from '../redact';
import type { Db } from '../store/db';
import { latestApproval, mayStillApprove } from './approvals';
import type { Call, Outcome } from './calls';
import { assess, authorise, requireControl } from './checks';
import type { Assessment, AssistantFunction, Context } from './operation';
import { recordedOutcome } from './record';

/** A call that passed the checks of rights and input, and what it would do. */
export interface Intent {
  context: Context;
  definition: AssistantFunction;
  input: unknown;
  assessment: Assessment;
  /** What an approval is bound to. */
  fingerprint: string;
}

export type Screening =
  | { verdict: 'run'; intent: Intent }
  | { verdict: 'ask'; intent: Intent }
  | { verdict: 'propose'; intent: Intent }
  | { verdict: 'wait'; intent: Intent }
  | { verdict: 'settle'; intent?: Intent; outcome: Outcome };

export type Unattributed = Omit<Context, 'actor'>;

/**
 * The gate: rights, then effect, then approval. It only reads, so it is asked again
 * whenever the answer matters, for the last time inside the claim to send.
 */
export async function screen(services: Unattributed, call: Call): Promise<Screening> {
  let intent: Intent | undefined;
  try {
    intent = await intentOf(services, call);
    return await judge(call, intent);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { verdict: 'settle', intent, outcome: { status: 'error', text: error.message } };
  }
}

async function intentOf(services: Unattributed, call: Call): Promise<Intent> {
  const definition = services.registry.find(call.name);
  if (!definition) throw new Refusal('not-found', `There is no function named ${call.name}`);
  const actor = await loadActor(services.db, call.userId);
  if (!actor) throw new Refusal('forbidden', 'The user that this run belongs to is disabled');

  const context = { ...services, actor };
  const input = authorise(actor, definition, call.arguments);
  const assessment = await assess(context, definition, input);
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([call.name, input, assessment.targets]))
    .digest('hex');
  return { context, definition, input, assessment, fingerprint };
}

async function judge(call: Call, intent: Intent): Promise<Screening> {
  const { context, definition, assessment } = intent;
  const settle = (outcome: Outcome): Screening => ({ verdict: 'settle', intent, outcome });

  if (assessment.effect === 'dangerous') {
    return settle({ status: 'blocked', text: `Blocked, and no approval can allow it. ${assessment.reason}` });
  }
  if (containsPlaceholder(assessment.command ?? '')) {
    throw new Refusal(
      'invalid',
      'The command holds a placeholder for a secret, which is never sent to a device',
    );
  }
  if (definition.bookkeeping) return { verdict: 'run', intent };

  const recorded = await recordedOutcome(context.db, call, intent);
  if (recorded) return settle(recorded);
  if (assessment.effect === 'read' && !assessment.needsApproval) return { verdict: 'run', intent };
  if (call.dryRun)
    return settle({ status: 'simulated', text: 'This is a dry run, so the call was not made.' });
  if (assessment.effect === 'note') return { verdict: 'run', intent };

  if (call.onWrite === 'propose') return { verdict: 'propose', intent };
  if (assessment.effect === 'write') await requireControl(context.db, context.actor, assessment.targets);
  return consultApproval(context.db, call, intent);
}

async function consultApproval(db: Db, call: Call, intent: Intent): Promise<Screening> {
  const approval = await latestApproval(db, call.id);
  if (approval?.state === 'rejected') {
    const text = `${approval.decider} rejected this call. Their reason: ${approval.decisionReason ?? 'none given'}`;
    return { verdict: 'settle', intent, outcome: { status: 'rejected', text } };
  }
  if (approval?.state === 'expired') {
    const text = 'Nobody approved this call in time, so it was not made.';
    return { verdict: 'settle', intent, outcome: { status: 'expired', text } };
  }
  if (approval?.fingerprint !== intent.fingerprint) return { verdict: 'ask', intent };
  if (approval.state === 'pending') return { verdict: 'wait', intent };

  // A write to many nodes may outlast the approval's freshness; it only has to begin in time.
  const holds =
    approval.state === 'approved' && (approval.fresh || call.sent) && (await mayStillApprove(db, approval));
  return { verdict: holds ? 'run' : 'ask', intent };
}
