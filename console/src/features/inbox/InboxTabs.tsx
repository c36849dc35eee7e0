import type { ReactNode } from 'react';
import { useCan } from '../../api/session';
import { Tabs } from '../../components/filters';

export function InboxTabs(): ReactNode {
  const can = useCan();
  const tabs = [
    { to: '/inbox', label: 'Inbox' },
    { to: '/approvals', label: 'All approvals' },
    ...(can('use-assistant') ? [{ to: '/questions', label: 'All questions' }] : []),
  ];
  return <Tabs label="Parts of the inbox" tabs={tabs} />;
}
