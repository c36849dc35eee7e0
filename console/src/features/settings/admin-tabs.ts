import type { AdminTab } from '../admin/admin-tab';
import { Settings } from './Settings';
import { Skills } from './Skills';

export const adminTabs: AdminTab[] = [
  { path: 'skills', label: 'Skills', order: 80, Content: Skills },
  { path: 'settings', label: 'Settings', order: 140, Content: Settings },
];
