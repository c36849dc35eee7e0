import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/objects/import', page: () => import('./ImportPage') }],
};
