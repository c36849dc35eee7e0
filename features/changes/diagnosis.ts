import { isLost, type PhaseEntries } from './job';

/** What the ledger and the node say, once something has gone wrong or a confirmation has been sent. */
export interface DiagnosisFacts {
  entries: Partial<Record<keyof PhaseEntries, Pick<NonNullable<PhaseEntries['apply']>, 'state'>>>;
  hasTimer: boolean;
  timerPending: boolean;
  pastDeadline: boolean;
  /** The change has steps and has failed, so it must not stay even where it was confirmed. */
  mustUndo?: boolean;
  /** `asBefore` and `asApplied` are undefined if the platform has no configuration to read. */
  asBefore?: boolean;
  asApplied?: boolean;
}

export type Diagnosis =
  | 'confirmed'
  | 'untouched'
  | 'restored'
  /** Tell the device to roll back now, without waiting for its timer. */
  | 'undo'
  | 'send-rollback'
  | 'await-timer'
  /** The rollback was sent, and only the plan's checks can tell whether it worked. */
  | 'check-again'
  | 'unclear';

export function diagnose(facts: DiagnosisFacts): Diagnosis {
  const { entries, hasTimer, asBefore, asApplied } = facts;
  const { arm, apply, confirm, rollback } = entries;

  // If our command to start the timer failed, a running timer belongs to someone else.
  const started = arm ?? apply;
  if (facts.timerPending && started && started.state !== 'failed') {
    // After the timer has fired, JunOS's undo would put the change back.
    return rollback || facts.pastDeadline ? 'await-timer' : 'undo';
  }
  if (!apply) return 'untouched';
  if (confirm && !rollback && (asApplied || (confirm.state === 'done' && !asBefore))) {
    if (!facts.mustUndo) return 'confirmed';
    if (!asBefore) return 'send-rollback';
  }
  if (asBefore) return 'restored';

  if (asBefore === undefined) {
    // A script whose end was not seen may still be running.
    if (!rollback) return isLost(apply) ? 'unclear' : 'send-rollback';
    return rollback.state === 'done' ? 'check-again' : 'unclear';
  }
  if (rollback) return 'unclear';
  // The timer has stopped. A configuration that differs from our change may be a revert in progress or a manual repair.
  return !hasTimer || asApplied ? 'send-rollback' : 'unclear';
}
