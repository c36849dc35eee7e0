import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/lookups', page: () => import('./LookupsPage') }],
};
