import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/playbooks', right: 'use-assistant', page: () => import('./PlaybooksPage') },
    { path: '/playbooks/new', right: 'use-assistant', page: () => import('./EditPage') },
    { path: '/playbooks/:id', right: 'use-assistant', page: () => import('./PlaybookPage') },
    { path: '/playbooks/:id/edit', right: 'use-assistant', page: () => import('./EditPage') },
  ],
  nav: [{ label: 'Playbooks', to: '/playbooks', section: 'automation', order: 30 }],
};
