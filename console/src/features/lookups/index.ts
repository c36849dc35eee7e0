import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/lookups', right: 'use-assistant', page: () => import('./LookupsPage') }],
};
