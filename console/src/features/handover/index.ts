import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/handover', page: () => import('./HandoverPage') }],
  nav: [{ label: 'Handover', to: '/handover', section: 'history', order: 10 }],
};
