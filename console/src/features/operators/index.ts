import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/operators', right: 'manage-operators', page: () => import('./OperatorsPage') },
    { path: '/operators/new', right: 'manage-operators', page: () => import('./NewOperatorPage') },
    { path: '/operators/:id', right: 'manage-operators', page: () => import('./OperatorPage') },
    { path: '/operators/:id/edit', right: 'manage-operators', page: () => import('./EditOperatorPage') },
    { path: '/observations', page: () => import('./ObservationsPage') },
    { path: '/observations/:id', page: () => import('./ObservationPage') },
  ],
  nav: [
    { label: 'Observations', to: '/observations', section: 'problems', order: 30, key: 'b' },
    { label: 'Operators', to: '/operators', section: 'automation', order: 10, key: 'o' },
  ],
};
