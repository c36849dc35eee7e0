import { Hand, Mail } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { Badge } from '../../components/Badge';
import { countOf } from '../approvals/waiting';
import { useTabNotice } from './tab-notice';

export function useUnread(): number {
  return useApi('count-unread-messages').data?.unread ?? 0;
}

/** Shows how many items wait for a decision or, if none do, how many messages are unread. */
export function InboxCount(): ReactNode {
  const data = useTabNotice();
  const unread = useUnread();
  const waiting = data ? countOf(data) : 0;
  if (waiting + unread === 0) return null;
  return (
    <Badge tone={waiting > 0 ? 'warn' : 'neutral'} icon={waiting > 0 ? Hand : Mail}>
      {waiting || unread}
      <span className="unseen">{waiting > 0 ? ' waiting' : ' unread'}</span>
    </Badge>
  );
}
