import { FileClock } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/audit', page: () => import('./AuditPage') }],
  nav: [{ label: 'Audit log', to: '/audit', icon: FileClock, group: 'More', order: 90 }],
};
