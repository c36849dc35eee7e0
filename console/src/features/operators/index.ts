import { Radar, Telescope } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/operators', page: () => import('./OperatorsPage') },
    { path: '/operators/new', page: () => import('./NewOperatorPage') },
    { path: '/operators/:id', page: () => import('./OperatorPage') },
    { path: '/operators/:id/edit', page: () => import('./EditOperatorPage') },
    { path: '/observations', page: () => import('./ObservationsPage') },
    { path: '/observations/:id', page: () => import('./ObservationPage') },
  ],
  nav: [
    { label: 'Observations', to: '/observations', icon: Telescope, group: 'On call', order: 3, key: 'b' },
    {
      label: 'Operators',
      to: '/operators',
      icon: Radar,
      group: 'Automation',
      order: 10,
      key: 'o',
      right: 'manage-operators',
    },
  ],
};
