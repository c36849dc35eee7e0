import type { ObjectTab } from './object-tab';

export const objectTabs: ObjectTab[] = [
  { path: '', label: 'Overview', order: 0, content: () => import('./OverviewTab') },
  {
    path: 'contents',
    label: 'Contents',
    order: 10,
    classes: ['container'],
    content: () => import('./ContentsTab'),
  },
  {
    path: 'interfaces',
    label: 'Interfaces',
    order: 10,
    classes: ['node'],
    content: () => import('./ContentsTab'),
  },
  { path: 'alarms', label: 'Alarms', order: 20, content: () => import('./AlarmsTab') },
  { path: 'events', label: 'Events', order: 30, content: () => import('./EventsTab') },
];
