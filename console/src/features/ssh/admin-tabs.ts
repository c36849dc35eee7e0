import type { AdminTab } from '../admin/admin-tab';
import { CommandPolicy } from './CommandPolicy';
import { HostKeys } from './HostKeys';

export const adminTabs: AdminTab[] = [
  { path: 'host-keys', label: 'Host keys', order: 60, Content: HostKeys },
  { path: 'policy', label: 'Command policy', order: 70, Content: CommandPolicy },
];
