import type { HostTimerState } from '../../core/devices/ssh/host-timer';
import { isLost, type PhaseEntries } from './job';

/** What the ledger and the node say, once something has gone wrong or a confirmation has been sent. */
export interface DiagnosisFacts {
  entries: Partial<Record<keyof PhaseEntries, Pick<NonNullable<PhaseEntries['apply']>, 'state'>>>;
  hasTimer: boolean;
  timerPending: boolean;
  /** Only a timer on a host says what became of it. */
  hostTimer?: HostTimerState;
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

/** Returns undefined where the rules for a device's timer apply. */
function diagnoseHostTimer({
  entries,
  hostTimer,
  mustUndo,
  asBefore,
  asApplied,
}: DiagnosisFacts): Diagnosis | undefined {
  const { apply, confirm, rollback } = entries;
  if (hostTimer === 'firing') return 'await-timer';
  if (!hostTimer || hostTimer === 'armed' || !apply) return undefined;

  // A router keeps no mark of the confirmation. Its timer would have left one, had the rollback missed.
  const wasConfirmed =
    hostTimer === 'confirmed' ||
    confirm?.state === 'done' ||
    (hostTimer === 'gone' && isLost(confirm) && asApplied);
  if (wasConfirmed && !mustUndo) return 'confirmed';
  if (asBefore) return 'restored';
  if (hostTimer === 'failed' || rollback?.state === 'failed') return 'unclear';
  if (hostTimer === 'gone' && (!wasConfirmed || rollback))
    return asBefore === undefined ? 'check-again' : 'unclear';
  // The host will not roll back by itself any more.
  if (rollback) return rollback.state === 'done' && asBefore === undefined ? 'check-again' : 'unclear';
  return isLost(apply) ? 'unclear' : 'send-rollback';
}

export function diagnose(facts: DiagnosisFacts): Diagnosis {
  const { entries, hasTimer, asBefore, asApplied } = facts;
  const { arm, apply, confirm, rollback } = entries;

  const onHost = diagnoseHostTimer(facts);
  if (onHost) return onHost;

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
