import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'assets', label: 'Assets', order: 58, content: () => import('./AssetsTab') },
];
