import type { AdminTab } from '../admin/admin-tab';
import { Monitoring } from './Monitoring';

export const adminTabs: AdminTab[] = [
  { path: 'monitoring', label: 'Monitoring', order: 95, Content: Monitoring },
];
