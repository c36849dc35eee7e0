import { Radar } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/operators', page: () => import('./OperatorsPage') },
    { path: '/operators/new', page: () => import('./NewOperatorPage') },
    { path: '/operators/:id', page: () => import('./OperatorPage') },
    { path: '/operators/:id/edit', page: () => import('./EditOperatorPage') },
  ],
  nav: [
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
