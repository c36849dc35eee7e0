import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/changes', right: 'use-assistant', page: () => import('./ChangesPage') },
    { path: '/changes/new', right: 'use-assistant', page: () => import('./DraftPage') },
    { path: '/changes/:id', right: 'use-assistant', page: () => import('./ChangePage') },
    { path: '/changes/:id/edit', right: 'use-assistant', page: () => import('./DraftPage') },
  ],
  nav: [{ label: 'Planned changes', to: '/changes', section: 'changes', order: 20 }],
};
