import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/setup', right: 'administer', page: () => import('./SetupPage') }],
};
