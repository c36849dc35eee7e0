import type { AdminTab } from '../admin/admin-tab';
import { Credentials } from './Credentials';
import { Groups } from './Groups';
import { AllTokens } from './Tokens';
import { Users } from './Users';

export const adminTabs: AdminTab[] = [
  { path: 'users', label: 'Users', order: 10, Content: Users },
  { path: 'groups', label: 'Groups', order: 20, Content: Groups },
  { path: 'tokens', label: 'Tokens', order: 40, Content: AllTokens },
  { path: 'credentials', label: 'Credentials', order: 50, Content: Credentials },
];
