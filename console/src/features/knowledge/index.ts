import { lazy } from 'react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/documents', right: 'use-assistant', page: () => import('./DocumentsPage') },
    { path: '/documents/:id', right: 'use-assistant', page: () => import('./DocumentPage') },
    { path: '/memories', right: 'use-assistant', page: () => import('./MemoriesPage') },
  ],
  nav: [
    {
      label: 'Knowledge',
      to: '/documents',
      section: 'assistant',
      order: 20,
      covers: ['/memories', '/lookups'],
    },
  ],
  RunSection: lazy(() => import('./SavedByRun')),
};
