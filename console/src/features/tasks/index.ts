import { ListChecks } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/tasks', page: () => import('./TasksPage') },
    { path: '/tasks/new', page: () => import('./NewTaskPage') },
    { path: '/tasks/:id', page: () => import('./TaskPage') },
  ],
  nav: [
    {
      label: 'Tasks',
      to: '/tasks',
      icon: ListChecks,
      group: 'Automation',
      order: 20,
      key: 't',
      right: 'use-assistant',
    },
  ],
};
