import { Waypoints } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/map', page: () => import('./MapPage') }],
  nav: [{ label: 'Map', to: '/map', icon: Waypoints, group: 'Estate', order: 15 }],
};
