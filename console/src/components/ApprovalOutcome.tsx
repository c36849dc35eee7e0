import type { ReactNode } from 'react';
import type { Approval } from '../api/types';
import { State } from './Badge';
import { PageLink } from './PageLink';
import { Notice } from './states';

type Outcome = NonNullable<Approval['outcome']>;

const LOOKS: Record<Outcome['state'], { label: string; tone: 'info' | 'good' | 'warn' | 'bad' }> = {
  waiting: { label: 'Approved, not sent yet', tone: 'info' },
  running: { label: 'Running', tone: 'info' },
  verified: { label: 'Ran and verified', tone: 'good' },
  unverified: { label: 'Ran, not verified', tone: 'warn' },
  done: { label: 'Done', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  'rolled-back': { label: 'Rolled back', tone: 'bad' },
  unknown: { label: 'Outcome unknown', tone: 'warn' },
  'not-sent': { label: 'Not sent', tone: 'bad' },
};

/** An approval that was given shows what became of its call, because "Approved" does not say that anything ran. */
export function ApprovalState({ approval: { state, outcome } }: { approval: Approval }): ReactNode {
  return outcome ? (
    <State state={outcome.state}>{LOOKS[outcome.state].label}</State>
  ) : (
    <State state={state} />
  );
}

export function OutcomeNotice({
  outcome: { state, summary, changeId, runId },
}: {
  outcome: Outcome;
}): ReactNode {
  const link = changeId ? (
    <PageLink to={`/changes/${changeId}`}>Change {changeId}</PageLink>
  ) : (
    runId && <PageLink to={`/runs/${runId}`}>Run {runId}</PageLink>
  );
  return (
    <Notice tone={LOOKS[state].tone} action={link}>
      {summary}
    </Notice>
  );
}
