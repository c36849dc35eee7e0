import type { AdminTab } from '../admin/admin-tab';
import { Channels } from './Channels';

export const adminTabs: AdminTab[] = [{ path: 'channels', label: 'Channels', order: 120, Content: Channels }];
