import { hasRight } from '../../core/access/actor';
import { announceApproval } from './approval-notice';
import { openApproval } from './approvals';
import { type Call, type CallOutcome, latestCalls } from './calls';
import type { ValidatedCall } from './checks';
import { approvesAlone } from './decisions';
import { evaluateCall, type SystemContext } from './evaluate-call';
import { type ProposedCall, propose } from './propose';
import { settleCall } from './settle';

/** A call that may run now. It crosses into Temporal, so it holds only ids and names. */
export interface ClearedCall {
  id: number;
  name: string;
  remote: boolean;
  targets: string[];
}

export type Clearance =
  { kind: 'run'; calls: ClearedCall[] } | { kind: 'wait'; waitMs?: number } | { kind: 'done' };

/**
 * Goes through a reply's open calls in order, and settles the calls that will not run. Consecutive reads are
 * cleared as one batch. Any other call runs alone, after the calls before it. Pass `calls` if they were just loaded.
 */
export async function clearCalls(services: SystemContext, runId: number, calls?: Call[]): Promise<Clearance> {
  const clearance = await clearNext(services, calls ?? (await latestCalls(services.db, runId)));
  return clearance === 'again' ? clearCalls(services, runId) : clearance;
}

async function clearNext(services: SystemContext, reply: Call[]): Promise<Clearance | 'again'> {
  const batch: ClearedCall[] = [];
  const sleeps: number[] = [];

  for (const [index, call] of reply.entries()) {
    if (call.status !== 'open') continue;
    if (call.sleepMs !== null && call.sleepMs > 0) {
      sleeps.push(call.sleepMs);
      continue;
    }
    if (call.hasJob)
      return { kind: 'run', calls: [{ id: call.id, name: call.name, remote: true, targets: [] }] };
    if (call.sent) {
      // The worker that claimed the call never stored a result. The ledger says how far it got.
      await settleCall(services.db, call, { status: 'error', text: 'The call was interrupted.' });
      return 'again';
    }
    const evaluation = await evaluateCall(services, call);
    const { verdict, intent } = evaluation;
    const isRead = intent?.assessment.effect === 'read';
    if (batch.length > 0 && !(verdict === 'run' && isRead)) break;

    const outcome = skipAfter(reply.slice(0, index), isRead) ?? (verdict === 'settle' && evaluation.outcome);
    if (outcome) {
      await settleCall(services.db, call, outcome, intent);
      return 'again';
    }
    if (verdict === 'propose') {
      await proposeAll(services, reply.slice(index));
      return 'again';
    }
    if (verdict !== 'run') {
      await askForAll(services, reply.slice(index));
      return { kind: 'wait' };
    }
    batch.push(cleared(call, intent));
    if (!isRead) break;
  }
  if (batch.length > 0) return { kind: 'run', calls: batch };
  return sleeps.length > 0 ? { kind: 'wait', waitMs: Math.min(...sleeps) } : { kind: 'done' };
}

function isRefused({ status }: Pick<Call, 'status'>): boolean {
  return status === 'rejected' || status === 'expired';
}

/** Skips all calls after one that was not approved, and all changes after a failed or scheduled change. */
function skipAfter(earlier: Call[], isRead: boolean): CallOutcome | undefined {
  if (earlier.some(isRefused)) {
    return { status: 'skipped', text: 'Skipped: an earlier call in the same reply was not approved.' };
  }
  const wentWrong = ({ effect, status }: Call): boolean =>
    effect === 'write' && (status === 'failed' || status === 'error' || status === 'unknown');
  if (!isRead && earlier.some(wentWrong)) {
    return { status: 'skipped', text: 'Skipped: an earlier change in the same reply did not succeed.' };
  }
  if (!isRead && earlier.some(({ status }) => status === 'scheduled')) {
    return { status: 'skipped', text: 'Skipped: an earlier change in the same reply has not run yet.' };
  }
  return undefined;
}

/** Opens the approvals for all calls of a reply at once, so that the approver sees the whole plan. */
async function askForAll(services: SystemContext, calls: Call[]): Promise<void> {
  for (const call of calls.filter(({ status }) => status === 'open')) {
    const evaluation = await evaluateCall(services, call);
    if (evaluation.verdict === 'settle' && isRefused(evaluation.outcome)) return;
    if (evaluation.verdict === 'ask') await ask(call, evaluation.intent);
  }
}

/** Notifies approvers, unless the user in the chat can approve the call alone. */
async function ask(call: Call, intent: ValidatedCall): Promise<void> {
  const { db, actor } = intent.context;
  const approval = await openApproval(db, call, intent);
  const tokenMayAnswer = approval.precaution || hasRight(actor, 'approve');
  const userCanApprove =
    call.kind === 'chat' && tokenMayAnswer && (await approvesAlone(db, call.userId, approval));
  if (!userCanApprove) await announceApproval(db, approval, 'Approval needed');
}

async function proposeAll(services: SystemContext, calls: Call[]): Promise<void> {
  const proposed: ProposedCall[] = [];
  for (const call of calls.filter(({ status }) => status === 'open')) {
    const { verdict, intent } = await evaluateCall(services, call);
    if (verdict === 'propose') proposed.push({ call, intent });
  }
  await propose(services.db, proposed);
}

function cleared({ id, name }: Call, { definition, assessment }: ValidatedCall): ClearedCall {
  const targets = (assessment.targets ?? []).map((target) => target.name);
  return { id, name, remote: definition.remote === true, targets };
}
