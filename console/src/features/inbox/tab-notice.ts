import { useEffect, useRef } from 'react';
import { useVisible } from '../../api/events';
import { countOf, useWaiting, type Waiting } from '../approvals/waiting';

/** A hidden tab has no stream of updates, so it asks at this interval. */
const POLL_MS = 10_000;

/** Returns what is waiting. While the tab is hidden, its title shows the count, and a new approval is announced. */
export function useTabNotice(): Waiting | undefined {
  const visible = useVisible();
  const { data } = useWaiting(visible ? undefined : POLL_MS);
  const count = data ? countOf(data) : 0;
  useEffect(() => {
    if (visible || count === 0) return;
    // The browser shows the first title. The page's own one is left to React.
    const title = document.createElement('title');
    title.textContent = `(${count}) Waiting for you · Nocturne`;
    document.head.prepend(title);
    return () => title.remove();
  }, [visible, count]);

  const newest = data && Math.max(0, ...data.approvals.map(({ id }) => id));
  const seen = useRef<number>(undefined);
  useEffect(() => {
    if (newest === undefined) return;
    if (!visible && seen.current !== undefined && newest > seen.current) announce(newest);
    seen.current = Math.max(seen.current ?? 0, newest);
  }, [visible, newest]);
  return data;
}

/** The notification may appear on a locked screen, so it names no command. The tag merges those of several tabs. */
function announce(approvalId: number): void {
  if (window.Notification?.permission !== 'granted') return;
  try {
    const notification = new Notification(`Approval ${approvalId} is waiting in Nocturne`, {
      tag: `approval-${approvalId}`,
    });
    notification.onclick = () => window.focus();
  } catch {
    // Chrome on Android lets only a service worker notify. The title still shows the count.
  }
}
