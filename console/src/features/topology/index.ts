import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/map', page: () => import('./MapPage') }],
  nav: [{ label: 'Map', to: '/map', section: 'estate', order: 20 }],
};
