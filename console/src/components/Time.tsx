import { type ReactNode, useSyncExternalStore } from 'react';
import { formatSeconds, formatTime } from '../lib/format';

const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, 1000);

function everySecond(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function secondsUntil(time: string): number {
  return (Date.parse(time) - Date.now()) / 1000;
}

function Ticking({ at, words }: { at: string; words(seconds: number): string }): ReactNode {
  // It renders again only when the words change.
  const text = useSyncExternalStore(everySecond, () => words(secondsUntil(at)));
  return (
    <time dateTime={at} title={formatTime(at)}>
      {text}
    </time>
  );
}

const HOUR = 3600;

/** One unit would turn 47 hours into "1 d", so small counts of hours and days get the next unit too. */
function roughly(seconds: number): string {
  const isCoarse = (unit: number): boolean => seconds >= unit && seconds < 3 * unit;
  return formatSeconds(seconds, isCoarse(HOUR) || isCoarse(24 * HOUR) ? 2 : 1);
}

function relative(seconds: number): string {
  if (seconds > 2) return `in ${roughly(seconds)}`;
  if (seconds > -1) return 'now';
  return seconds > -60 ? 'just now' : `${roughly(-seconds)} ago`;
}

/** "5 min ago" or "in 2 h", with the exact time as its tooltip. Set `exact` where people plan by that time. */
export function Time({ at, exact }: { at: string; exact?: boolean }): ReactNode {
  return (
    <>
      <Ticking at={at} words={relative} />
      {exact && <small className="clamp">{formatTime(at)}</small>}
    </>
  );
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  return (
    <Ticking
      at={until}
      words={(seconds) => (seconds > 0 ? `${formatSeconds(seconds)} left` : 'time is up')}
    />
  );
}
