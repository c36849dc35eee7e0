import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/runs', page: () => import('./RunsPage') },
    { path: '/runs/:id', page: () => import('./RunPage') },
    { path: '/runs/:id/compare', page: () => import('./ComparePage') },
  ],
  nav: [{ label: 'Runs', to: '/runs', section: 'history', order: 30, key: 'r' }],
};
