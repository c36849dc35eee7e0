import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/tasks', right: 'use-assistant', page: () => import('./TasksPage') },
    { path: '/tasks/new', right: 'use-assistant', page: () => import('./NewTaskPage') },
    { path: '/tasks/:id', right: 'use-assistant', page: () => import('./TaskPage') },
  ],
  nav: [{ label: 'Tasks', to: '/tasks', section: 'automation', order: 20, key: 't' }],
};
