import type { ObjectTab } from '../estate/object-tab';

export const objectTabs: ObjectTab[] = [
  {
    path: 'files',
    label: 'Files',
    order: 65,
    classes: ['container', 'node'],
    right: 'read-files',
    content: () => import('./FilesTab'),
  },
];
