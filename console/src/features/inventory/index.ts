import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/packages', page: () => import('./PackagesPage') }],
  nav: [{ label: 'Packages', to: '/packages', section: 'estate', order: 60 }],
};
