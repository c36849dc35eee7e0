import type { AdminTab } from '../admin/admin-tab';
import { Secrets } from './Secrets';

export const adminTabs: AdminTab[] = [{ path: 'secrets', label: 'Secrets', order: 55, Content: Secrets }];
