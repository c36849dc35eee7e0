import type { AdminTab } from '../admin/admin-tab';
import { Mcp } from './Mcp';

export const adminTabs: AdminTab[] = [{ path: 'mcp', label: 'MCP', order: 110, Content: Mcp }];
