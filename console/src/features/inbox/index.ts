import { Inbox } from 'lucide-react';
import type { Feature } from '../../shell/feature';
import { InboxCount } from './InboxCount';

export const feature: Feature = {
  routes: [{ path: '/inbox', page: () => import('./InboxPage') }],
  nav: [
    {
      label: 'Inbox',
      to: '/inbox',
      icon: Inbox,
      group: 'On call',
      order: 2,
      key: 'i',
      covers: ['/messages', '/approvals', '/questions'],
      Extra: InboxCount,
    },
  ],
};
