import type { AdminTab } from '../admin/admin-tab';
import { Slack } from './Slack';

export const adminTabs: AdminTab[] = [{ path: 'slack', label: 'Slack', order: 130, Content: Slack }];
