import { FileClock, Settings } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/admin/:section?', page: () => import('./AdminPage') },
    { path: '/audit', page: () => import('../audit/AuditPage') },
    { path: '/account', page: () => import('../access/AccountPage') },
  ],
  nav: [
    { label: 'Audit log', to: '/audit', icon: FileClock, group: 'More', order: 90 },
    { label: 'Admin', to: '/admin', icon: Settings, group: 'System', order: 80, right: 'administer' },
  ],
};
