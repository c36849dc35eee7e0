import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'changes', label: 'Changes', order: 70, classes: ['node'], content: () => import('./LedgerTab') },
  { path: 'audit', label: 'Audit', order: 90, content: () => import('./AuditTab') },
];
