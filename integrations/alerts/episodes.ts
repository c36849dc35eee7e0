import type { AlarmState } from '../../core/estate/alarms';
import { SEVERITIES, type Severity } from '../../core/estate/severity';
import type { Alert } from './alert';

/** How long after an alarm's end a notification may still be one that was already on its way. */
const IN_FLIGHT_MS = 10 * 60_000;

/** What is remembered of an alert. */
export interface Known {
  began: number | null;
  recoveredAt: Date | null;
  /** Of its latest alarm. */
  state: AlarmState | null;
  severity: Severity | null;
  changedAt: Date | null;
}

export type Verdict = 'raise' | 'clear' | 'ignore';

/** What a notification does, given what came before it. Where their order is unknown, it is taken as news. */
export function judge(alert: Alert, known: Known | undefined, repeats: boolean, now: Date): Verdict {
  const { status, began, ended = began } = alert;
  const news = status === 'resolved' ? 'clear' : 'raise';
  if (!known || known.began === null || began === undefined) return news;

  if (status === 'resolved') {
    const isOfEarlierEpisode = began < known.began && (ended ?? began) <= known.began;
    return isOfEarlierEpisode ? 'ignore' : 'clear';
  }
  if (began > known.began) return 'raise';

  const isRecent = (time: Date | null): boolean => now.getTime() - (time?.getTime() ?? 0) < IN_FLIGHT_MS;
  // An alert that timed out while Prometheus was cut off comes back with its old start, so doubt has an end.
  if (known.recoveredAt) return repeats && !isRecent(known.recoveredAt) ? 'raise' : 'ignore';
  if (SEVERITIES.indexOf(alert.severity) > SEVERITIES.indexOf(known.severity ?? 'normal')) return 'raise';
  if (known.state === 'terminated') return 'ignore';
  return known.state === 'resolved' && isRecent(known.changedAt) ? 'ignore' : 'raise';
}

/** What is known once the verdict is carried out. */
export function after(alert: Alert, known: Known | undefined, verdict: Verdict, now: Date): Known {
  if (known && verdict === 'ignore') return known;
  const starts = [alert.began, known?.began].filter((start) => typeof start === 'number');
  return {
    began: starts.length > 0 ? Math.max(...starts) : null,
    recoveredAt: verdict === 'clear' ? (known?.recoveredAt ?? now) : null,
    state: verdict === 'clear' ? 'resolved' : 'outstanding',
    severity: alert.severity,
    changedAt: now,
  };
}
