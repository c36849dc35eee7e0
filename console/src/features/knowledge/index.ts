import { BookOpen } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/documents', page: () => import('./DocumentsPage') },
    { path: '/documents/:id', page: () => import('./DocumentPage') },
    { path: '/memories', page: () => import('./MemoriesPage') },
  ],
  nav: [
    {
      label: 'Knowledge',
      to: '/documents',
      icon: BookOpen,
      group: 'More',
      order: 80,
      right: 'use-assistant',
      covers: ['/memories', '/lookups'],
    },
  ],
  RunSection: lazy(() => import('./SavedByRun')),
};
