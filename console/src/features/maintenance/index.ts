import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/maintenance', page: () => import('./MaintenancePage') }],
  nav: [{ label: 'Maintenance', to: '/maintenance', section: 'changes', order: 30 }],
};
