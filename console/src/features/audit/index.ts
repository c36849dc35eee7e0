import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/audit', page: () => import('./AuditPage') }],
  nav: [{ label: 'Audit log', to: '/audit', section: 'history', order: 40 }],
};
