import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { Time } from '../../components/Time';

export type Sender = ItemOf<'list-alert-senders'>;

export function useSenders() {
  return useApi('list-alert-senders');
}

export function LatestAlert({ heardAt, alarmId, message, node, unreadable }: Sender): ReactNode {
  if (!heardAt) return 'No alert has arrived yet.';
  const place = node ? `It is on the node ${node}.` : 'It matched no node by name, alias or address.';
  return (
    <>
      {alarmId ? <Link to={`/alarms/${alarmId}`}>{message}</Link> : 'A test or a recovery'} (<Time at={heardAt} />
      ). {alarmId && !unreadable && place}
    </>
  );
}
