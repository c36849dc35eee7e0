import { History } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/runs', page: () => import('./RunsPage') },
    { path: '/runs/:id', page: () => import('./RunPage') },
    { path: '/runs/:id/compare', page: () => import('./ComparePage') },
  ],
  nav: [{ label: 'Runs', to: '/runs', icon: History, group: 'Automation', order: 90, key: 'r' }],
};
