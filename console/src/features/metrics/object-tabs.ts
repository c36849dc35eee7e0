import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'metrics',
    label: 'Metrics',
    order: 35,
    classes: ['container', 'node'],
    content: () => import('./MetricsTab'),
  },
];
