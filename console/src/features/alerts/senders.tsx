import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { Badge } from '../../components/Badge';
import { Time } from '../../components/Time';

export type Sender = ItemOf<'list-alert-senders'>;

export function useSenders(): UseQueryResult<ReplyOf<'list-alert-senders'>> {
  return useApi('list-alert-senders');
}

export function keyOf({ tokenId, format }: Sender): string {
  return `${tokenId} ${format}`;
}

export function SenderState({ refused, unreadable, heardAt }: Sender): ReactNode {
  if (refused) return <Badge tone="bad">Token refused</Badge>;
  if (unreadable) return <Badge tone="bad">Unreadable</Badge>;
  return heardAt ? <Badge tone="good">Connected</Badge> : <Badge tone="warn">Nothing yet</Badge>;
}

export function LatestAlert({ heardAt, alarmId, message, node, unreadable }: Sender): ReactNode {
  if (!heardAt) return 'No alert has arrived yet.';
  const place = node ? `It is on the node ${node}.` : 'It matched no node by name, alias or address.';
  return (
    <>
      {alarmId ? <Link to={`/alarms/${alarmId}`}>{message}</Link> : 'A test or a recovery'} (
      <Time at={heardAt} />
      ). {alarmId && !unreadable && place}
    </>
  );
}
