import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/', page: () => import('./NowPage') }],
  nav: [{ label: 'Now', to: '/', section: 'now', order: 1, key: 'n' }],
};
