import type { ComponentType } from 'react';

/** A tab of the Admin page. A feature adds its own by exporting `adminTabs` from its admin-tabs.ts. */
export interface AdminTab {
  /** The end of its address: /admin/<path>. */
  path: string;
  label: string;
  order: number;
  Content: ComponentType;
}
