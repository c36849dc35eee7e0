import { Inbox } from 'lucide-react';
import type { Feature } from '../../shell/feature';
import { InboxCount } from './InboxCount';

export const feature: Feature = {
  routes: [
    { path: '/inbox', page: () => import('./InboxPage') },
    { path: '/messages/:id', page: () => import('../messages/MessagePage') },
    { path: '/approvals', page: () => import('../approvals/ApprovalsPage') },
    { path: '/approvals/:id', page: () => import('../approvals/ApprovalPage') },
    { path: '/questions', page: () => import('../approvals/QuestionsPage') },
  ],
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
