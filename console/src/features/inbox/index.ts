import type { Feature } from '../../shell/feature';
import { InboxCount } from './InboxCount';

export const feature: Feature = {
  routes: [{ path: '/inbox', page: () => import('./InboxPage') }],
  nav: [
    {
      label: 'Inbox',
      to: '/inbox',
      section: 'inbox',
      order: 1,
      key: 'i',
      covers: ['/messages', '/approvals', '/questions', '/holds'],
      Extra: InboxCount,
    },
  ],
};
