import { FileClock, Settings, UserRound } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/admin/:section?', page: () => import('./AdminPage') },
    { path: '/audit', page: () => import('./AuditPage') },
    { path: '/account', page: () => import('./AccountPage') },
  ],
  nav: [
    { label: 'Audit log', to: '/audit', icon: FileClock, group: 'System', order: 70 },
    { label: 'Admin', to: '/admin', icon: Settings, group: 'System', order: 80, right: 'administer' },
    { label: 'Account', to: '/account', icon: UserRound, group: 'System', order: 90 },
  ],
};
