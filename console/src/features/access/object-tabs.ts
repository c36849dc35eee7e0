import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'rights', label: 'Rights', order: 85, right: 'administer', content: () => import('./RightsTab') },
  { path: 'audit', label: 'Audit', order: 90, content: () => import('../audit/AuditTab') },
];
