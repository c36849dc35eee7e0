import type { AdminTab } from '../admin/admin-tab';
import { SignOn } from './SignOn';

export const adminTabs: AdminTab[] = [
  { path: 'sign-on', label: 'Single sign-on', order: 30, Content: SignOn },
];
