import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'logs',
    label: 'Logs',
    order: 35,
    classes: ['container', 'node'],
    content: () => import('./LogsTab'),
  },
];
