import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  { path: 'rights', label: 'Rights', order: 85, right: 'administer', content: () => import('./RightsTab') },
];
