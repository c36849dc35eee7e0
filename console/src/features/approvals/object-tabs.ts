import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'policy',
    label: 'Change policy',
    order: 80,
    classes: ['container', 'node'],
    content: () => import('./PolicyTab'),
  },
];
