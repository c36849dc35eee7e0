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

function relative(seconds: number): string {
  if (seconds > 2) return `in ${formatSeconds(seconds, 1)}`;
  if (seconds > -1) return 'now';
  return seconds > -60 ? 'just now' : `${formatSeconds(-seconds, 1)} ago`;
}

/** "5 min ago" or "in 2 h", with the exact time as its tooltip. */
export function Time({ at }: { at: string }): ReactNode {
  return <Ticking at={at} words={relative} />;
}

export function TimeLeft({ until }: { until: string }): ReactNode {
  return (
    <Ticking
      at={until}
      words={(seconds) => (seconds > 0 ? `${formatSeconds(seconds)} left` : 'time is up')}
    />
  );
}
