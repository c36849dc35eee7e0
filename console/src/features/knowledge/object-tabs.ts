import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'runbooks',
    label: 'Runbooks',
    order: 38,
    classes: ['container', 'node'],
    right: 'use-assistant',
    content: () => import('./RunbooksTab'),
  },
];
