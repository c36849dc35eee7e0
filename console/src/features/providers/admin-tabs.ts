import type { AdminTab } from '../admin/admin-tab';
import { Providers } from './Providers';

export const adminTabs: AdminTab[] = [
  { path: 'providers', label: 'Providers', order: 90, Content: Providers },
];
