import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'incidents', label: 'Incidents', order: 25, content: () => import('./IncidentsTab') },
];
