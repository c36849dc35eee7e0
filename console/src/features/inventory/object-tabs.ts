import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'inventory',
    label: 'Inventory',
    order: 50,
    classes: ['node'],
    content: () => import('./InventoryTab'),
  },
  {
    path: 'backups',
    label: 'Backups',
    order: 55,
    classes: ['node'],
    right: 'use-assistant',
    content: () => import('./BackupsTab'),
  },
];
