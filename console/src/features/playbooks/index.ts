import { Repeat } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/playbooks', page: () => import('./PlaybooksPage') },
    { path: '/playbooks/new', page: () => import('./EditPage') },
    { path: '/playbooks/:id', page: () => import('./PlaybookPage') },
    { path: '/playbooks/:id/edit', page: () => import('./EditPage') },
  ],
  nav: [
    {
      label: 'Playbooks',
      to: '/playbooks',
      icon: Repeat,
      group: 'Automation',
      order: 26,
      right: 'use-assistant',
    },
  ],
};
