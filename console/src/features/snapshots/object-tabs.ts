import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'what-changed',
    label: 'What changed',
    order: 27,
    classes: ['node', 'container'],
    right: 'use-assistant',
    content: () => import('./WhatChangedTab'),
  },
];
