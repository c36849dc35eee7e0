import { z } from 'zod';
import { id, timestamp } from '../../core/common/schemas';
import { pluralize, shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { type CallFacts, loadCallFacts } from './call-facts';

export const OUTCOME_STATES = [
  'waiting', // It is approved, and has not been sent yet.
  'running',
  'verified', // It ran, and its post-checks passed or its alarms cleared.
  'unverified', // It ran, and nothing shows that it helped.
  'done', // It was a read, or it changed only Nocturne's own records.
  'failed',
  'rolled-back',
  'unknown',
  'not-sent',
] as const;

/** What became of a call. It comes from the ledger, checks and alarms, never from what a model says. */
export const outcome = z.object({
  state: z.enum(OUTCOME_STATES),
  summary: z.string().describe('The same in a sentence or two, with the reason'),
  runId: id.nullable().describe('The run that makes the call'),
  changeId: id.nullable(),
  sentAt: timestamp.nullable(),
  endedAt: timestamp.nullable(),
  verifiedAt: timestamp.nullable(),
});
export type Outcome = z.output<typeof outcome>;
type Verdict = Pick<Outcome, 'state' | 'summary'> & Partial<Pick<Outcome, 'verifiedAt'>>;

const REASON_LENGTH = 300;

/** By call id. The caller checks that the reader may see the calls' targets. */
export async function outcomesOfCalls(db: Db, callIds: number[]): Promise<Map<number, Outcome>> {
  return new Map(
    (await loadCallFacts(db, callIds)).map((facts) => {
      const { id, runId, change, sentAt, endedAt } = facts;
      const known = { runId, changeId: change?.id ?? null, sentAt, endedAt, verifiedAt: null };
      return [id, { ...known, ...verdictOn(facts) }];
    }),
  );
}

interface Approved {
  id: number;
  callId: number | null;
  followedUp: boolean;
  askedAgainAs: number | null;
  /** The states of the other proposals of its reply. */
  others: string[];
}

/** By approval id. Only approved ones have an entry, and a standing approval has none. */
export async function outcomesOfApprovals(db: Db, approvalIds: number[]): Promise<Map<number, Outcome>> {
  const approvals = await db.all<Approved>`
    select id, call_id, followed_up or not proposal as followed_up,
      (select min(id) from approvals later where later.call_id = given.call_id and later.id > given.id) as asked_again_as,
      array(select state from approvals other where other.group_id = given.group_id and other.id <> given.id) as others
    from approvals given where id = any(${approvalIds}) and state = 'approved' and not standing`;
  const ofCalls = await outcomesOfCalls(
    db,
    approvals.flatMap(({ callId, askedAgainAs }) => (callId && !askedAgainAs ? [callId] : [])),
  );
  const nothingSent = { runId: null, changeId: null, sentAt: null, endedAt: null, verifiedAt: null };
  return new Map(
    approvals.map((approval) => {
      const ofCall = approval.callId && !approval.askedAgainAs && ofCalls.get(approval.callId);
      return [approval.id, ofCall || { ...nothingSent, ...verdictWithoutCall(approval) }];
    }),
  );
}

function verdictWithoutCall({ followedUp, askedAgainAs, others }: Approved): Verdict {
  if (askedAgainAs)
    return notSent(`This approval no longer held, so approval ${askedAgainAs} was asked for.`);
  if (others.includes('pending'))
    return { state: 'waiting', summary: 'It waits until the proposals that came with it are approved too.' };
  if (others.some((state) => state !== 'approved'))
    return notSent('A proposal that came with it was not approved.');
  return followedUp ? notSent('The approver lost the right to approve it.') : WAITING;
}

const WAITING: Verdict = { state: 'waiting', summary: 'It has not been sent yet.' };

function notSent(reason: string | null): Verdict {
  return { state: 'not-sent', summary: `It was not sent. ${brief(reason)}`.trim() };
}

function brief(text: string | null): string {
  return shorten((text ?? '').replace(/\s+/g, ' ').trim(), REASON_LENGTH);
}

function verdictOn(facts: CallFacts): Verdict {
  const { status, result, change, ledgerStates, sentAt } = facts;
  if (change ? change.state === 'running' : status === 'open')
    return sentAt ? { state: 'running', summary: 'It is running.' } : WAITING;
  if (change) return verdictOnChange(facts, change);
  if (!sentAt) {
    if (status === 'done') return { state: 'done', summary: 'It was done.' };
    return status === 'failed' && facts.effect === 'read'
      ? { state: 'failed', summary: 'It ran and failed.' }
      : notSent(result);
  }
  if (ledgerStates.includes('unknown') || ledgerStates.includes('sent'))
    return { state: 'unknown', summary: 'It was sent, but its result was lost. It will not be sent again.' };

  const { nodesDone, targetCount, failure } = facts;
  if (ledgerStates.includes('failed') || nodesDone < targetCount) {
    const extent =
      nodesDone > 0 && targetCount > 1
        ? `It worked on only ${nodesDone} of ${targetCount} nodes.`
        : 'It ran and failed.';
    return { state: 'failed', summary: `${extent} ${brief(failure)}`.trim() };
  }
  return verdictByAlarms(facts);
}

function verdictOnChange(facts: CallFacts, change: NonNullable<CallFacts['change']>): Verdict {
  const { id, state, steps, problem } = change;
  const count = (step: string): number => steps.filter((found) => found === step).length;
  if (state === 'completed') {
    if (!change.checked) return verdictByAlarms(facts);
    return { state: 'verified', summary: 'It ran, and its post-checks passed.', verifiedAt: facts.endedAt };
  }
  if (count('untouched') + count('skipped') === steps.length) return notSent(problem);
  const stays = count('done') > 0 && `It stays on ${pluralize(count('done'), 'node')}.`;
  const wasRolledBack = state !== 'needs-attention' && count('rolled-back') > 0;
  const ending = wasRolledBack
    ? 'was rolled back'
    : state === 'needs-attention'
      ? 'needs attention'
      : 'stopped early';
  return {
    state: wasRolledBack ? 'rolled-back' : 'failed',
    summary: [`Change ${id} ${ending}.`, stays, brief(problem)].filter(Boolean).join(' '),
  };
}

function verdictByAlarms({ alarmIds, activeAlarmIds, ownAlarmIds, clearedAt }: CallFacts): Verdict {
  const named = (ids: number[]): string => {
    if (!ids.every((id) => ownAlarmIds.includes(id)))
      return `${ids.length === 1 ? 'an alarm' : 'alarms'} that it was meant to fix`;
    return ids.length === 1 ? `alarm ${ids[0]}` : `${ids.length} alarms`;
  };
  if (clearedAt)
    return {
      state: 'verified',
      summary: `It ran, and ${named(alarmIds)} cleared afterwards.`,
      verifiedAt: clearedAt,
    };
  const why =
    activeAlarmIds.length > 0
      ? `${named(activeAlarmIds)} ${activeAlarmIds.length === 1 ? 'is' : 'are'} still active`
      : 'no alarm or post-check shows that it helped';
  return { state: 'unverified', summary: `It ran, but ${why}.` };
}
