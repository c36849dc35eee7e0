import { Telescope } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/observations', page: () => import('../operators/ObservationsPage') },
    { path: '/observations/:id', page: () => import('../operators/ObservationPage') },
  ],
  nav: [
    { label: 'Observations', to: '/observations', icon: Telescope, group: 'On call', order: 3, key: 'b' },
  ],
};
