import type { AdminTab } from '../admin/admin-tab';
import { Sources } from './Sources';

export const adminTabs: AdminTab[] = [{ path: 'sources', label: 'Sources', order: 100, Content: Sources }];
