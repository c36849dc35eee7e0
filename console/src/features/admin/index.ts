import { Settings } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/admin/:section?', page: () => import('./AdminPage') }],
  nav: [{ label: 'Admin', to: '/admin', icon: Settings, group: 'System', order: 80, right: 'administer' }],
};
