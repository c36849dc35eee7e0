import { Logs } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/logs', page: () => import('./LogsPage') }],
  nav: [{ label: 'Logs', to: '/logs', icon: Logs, group: 'Estate', order: 30 }],
};
