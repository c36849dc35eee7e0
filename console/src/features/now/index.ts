import { Activity } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/', page: () => import('./NowPage') }],
  nav: [{ label: 'Now', to: '/', icon: Activity, group: 'On call', order: 1, key: 'n' }],
};
