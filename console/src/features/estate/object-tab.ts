import type { ComponentType } from 'react';
import type { Right } from '../../api/types';
import type { ObjectClass, ObjectDetails } from './objects';

export interface TabProps {
  object: ObjectDetails;
}

/** A tab of an object's page. Any feature adds its own by exporting `objectTabs` from its object-tabs.ts. */
export interface ObjectTab {
  /** The end of its address: /objects/7/<path>. */
  path: string;
  label: string;
  order: number;
  /** The classes of object that have it; all of them when absent. */
  classes?: ObjectClass[];
  /** Hidden from those who lack it. */
  right?: Right;
  /** Loaded when it is first opened. */
  content: () => Promise<{ default: ComponentType<TabProps> }>;
}
