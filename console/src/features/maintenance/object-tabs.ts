import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'maintenance', label: 'Maintenance', order: 75, content: () => import('./MaintenanceTab') },
];
