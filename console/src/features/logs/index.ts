import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/logs', page: () => import('./LogsPage') }],
  nav: [{ label: 'Logs', to: '/logs', section: 'history', order: 20 }],
};
