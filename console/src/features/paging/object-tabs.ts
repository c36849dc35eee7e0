import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'escalation',
    label: 'Escalation',
    order: 85,
    classes: ['container'],
    content: () => import('./EscalationTab'),
  },
];
