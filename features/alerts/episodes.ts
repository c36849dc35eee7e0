import type { AlarmState } from '../../core/estate/alarms';
import { SEVERITIES, type Severity } from '../../core/estate/severity';
import type { Alert, Format } from './alert';

/** How long after an alarm's end a notification may still be one that was already on its way. */
const IN_FLIGHT_MS = 10 * 60_000;
const CLOCK_TOLERANCE_MS = 60_000;

/** What is remembered of an alert. */
export interface AlertState {
  began: number | null;
  heardAt: Date;
  recoveredAt: Date | null;
  /** Of its latest alarm. */
  state: AlarmState | null;
  severity: Severity | null;
  changedAt: Date | null;
}

export type AlertTransition = 'raise' | 'clear' | 'ignore';

/** What a notification does, given what came before it. Where their order is unknown, it is taken as news. */
export function decideTransition(
  alert: Alert,
  known: AlertState | undefined,
  format: Format,
  now: Date,
): AlertTransition {
  const { status, began, ended = began } = alert;
  const news = status === 'resolved' ? 'clear' : 'raise';
  if (!known || known.began === null || began === undefined) return news;
  if (wasSetBack(alert, known, format, now)) return news;

  if (status === 'resolved') {
    const isOfEarlierEpisode = began < known.began && (ended ?? began) <= known.began;
    return isOfEarlierEpisode ? 'ignore' : 'clear';
  }
  if (began > known.began) return 'raise';

  // An alert that timed out while Prometheus was cut off comes back with its old start, so doubt has an end.
  if (known.recoveredAt) return format.repeats && !isRecent(known.recoveredAt, now) ? 'raise' : 'ignore';
  if (SEVERITIES.indexOf(alert.severity) > SEVERITIES.indexOf(known.severity ?? 'normal')) return 'raise';
  if (known.state === 'terminated') return 'ignore';
  return known.state === 'resolved' && isRecent(known.changedAt, now) ? 'ignore' : 'raise';
}

/** Whether the sender's clock or counter has been set back, so that the known start can no longer order anything. */
function wasSetBack({ began }: Alert, known: AlertState, format: Format, now: Date): boolean {
  if (began === undefined || known.began === null || began >= known.began) return false;
  // A counter starts again with a new database. Only its delay tells that from a late copy.
  if (format.countsEpisodes) return !isRecent(known.recoveredAt ?? known.changedAt, now);
  // A sender whose clock is always ahead still orders its own alerts, so this start must be nearer to our clock.
  const ahead = known.began - known.heardAt.getTime();
  return ahead > CLOCK_TOLERANCE_MS && began < known.began - ahead / 2;
}

function isRecent(time: Date | null, now: Date): boolean {
  return now.getTime() - (time?.getTime() ?? 0) < IN_FLIGHT_MS;
}

/** What is known once the verdict is carried out. */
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
