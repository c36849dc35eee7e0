import type { AlarmState } from '../../core/estate/alarms';
import { SEVERITIES, type Severity } from '../../core/estate/severity';
import type { Alert, Format } from './alert';

/** For this long after an alarm ends, a notification may be a delayed one that was sent earlier. */
const IN_FLIGHT_MS = 10 * 60_000;
const CLOCK_TOLERANCE_MS = 60_000;

/** The stored state of an alert. */
export interface AlertState {
  began: number | null;
  heardAt: Date;
  recoveredAt: Date | null;
  /** The state of the alert's latest alarm. */
  state: AlarmState | null;
  severity: Severity | null;
  changedAt: Date | null;
}

export type AlertTransition = 'raise' | 'clear' | 'ignore';

/**
 * Decides what a notification does, given the stored state. If their order is unknown, the notification counts as new.
 */
export function decideTransition(
  alert: Alert,
  known: AlertState | undefined,
  format: Format,
  now: Date,
): AlertTransition {
  const { status, began, ended = began } = alert;
  const transitionIfNew = status === 'resolved' ? 'clear' : 'raise';
  if (!known || known.began === null || began === undefined) return transitionIfNew;
  if (wasSetBack(alert, known, format, now)) return transitionIfNew;

  if (status === 'resolved') {
    const isOfEarlierEpisode = began < known.began && (ended ?? began) <= known.began;
    return isOfEarlierEpisode ? 'ignore' : 'clear';
  }
  if (began > known.began) return 'raise';

  // An alert that timed out while Prometheus was unreachable returns with its old start time, so ignore it only
  // briefly.
  if (known.recoveredAt) return format.repeats && !isRecent(known.recoveredAt, now) ? 'raise' : 'ignore';
  if (SEVERITIES.indexOf(alert.severity) > SEVERITIES.indexOf(known.severity ?? 'normal')) return 'raise';
  if (known.state === 'terminated') return 'ignore';
  return known.state === 'resolved' && isRecent(known.changedAt, now) ? 'ignore' : 'raise';
}

/** Whether the sender's clock or counter was set back, so that the stored start cannot be used for ordering. */
function wasSetBack({ began }: Alert, known: AlertState, format: Format, now: Date): boolean {
  if (began === undefined || known.began === null || began >= known.began) return false;
  // A counter restarts when the sender gets a new database. Only the delay distinguishes that from a late duplicate.
  if (format.countsEpisodes) return !isRecent(known.recoveredAt ?? known.changedAt, now);
  // A clock that is always ahead still orders the sender's alerts, so it counts as set back only if it is now nearer to
  // ours.
  const ahead = known.began - known.heardAt.getTime();
  return ahead > CLOCK_TOLERANCE_MS && began < known.began - ahead / 2;
}

function isRecent(time: Date | null, now: Date): boolean {
  return now.getTime() - (time?.getTime() ?? 0) < IN_FLIGHT_MS;
}

/** Returns the alert's state after the transition. */
export function stateAfter(
  alert: Alert,
  known: AlertState | undefined,
  verdict: AlertTransition,
  format: Format,
  now: Date,
): AlertState {
  if (known && verdict === 'ignore') return known;
  const earlier = known && wasSetBack(alert, known, format, now) ? undefined : known?.began;
  const starts = [alert.began, earlier].filter((start) => typeof start === 'number');
  return {
    began: starts.length > 0 ? Math.max(...starts) : null,
    heardAt: now,
    recoveredAt: verdict === 'clear' ? (known?.recoveredAt ?? now) : null,
    state: verdict === 'clear' ? 'resolved' : 'outstanding',
    severity: alert.severity,
    changedAt: now,
  };
}
