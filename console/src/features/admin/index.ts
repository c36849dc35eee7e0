import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/admin/:section?', right: 'administer', page: () => import('./AdminPage') }],
  nav: [{ label: 'Admin', to: '/admin', section: 'admin', order: 1 }],
};
