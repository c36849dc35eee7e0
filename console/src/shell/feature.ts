import type { LucideIcon } from 'lucide-react';
import type { ComponentType, PropsWithChildren } from 'react';
import type { Right, RunDetail } from '../api/types';

interface FeatureRoute {
  /** As react-router writes it: `/tasks/:id`. */
  path: string;
  /** Loaded when it is first visited. */
  page: () => Promise<{ default: ComponentType }>;
  /** Shown without navigation and panels, as in a window of its own. */
  bare?: true;
}

export interface NavEntry {
  label: string;
  to: string;
  icon: LucideIcon;
  /** `More` is folded away, so that the rest fit on a laptop's screen. */
  group: 'On call' | 'Automation' | 'Estate' | 'More' | 'System';
  /** Its position within the group. */
  order: number;
  /** `g` and then this key goes there. */
  key?: string;
  /** Hidden from those who lack it. */
  right?: Right;
  /** Other paths under which it counts as the current entry. */
  covers?: string[];
  /** Shown after the label, such as a count. */
  Extra?: ComponentType;
}

/** What features/<name>/index.ts exports as `feature`. It is in the first bundle, so it should import little. */
export interface Feature {
  routes: FeatureRoute[];
  nav?: NavEntry[];
  /** Wraps the console once somebody is logged in: for state that outlives a page. */
  Provider?: ComponentType<PropsWithChildren>;
  /** Docked to the right of every page. It sets its own width, and renders nothing while it is closed. */
  Panel?: ComponentType;
  /** Shown at the foot of the navigation. */
  Status?: ComponentType;
  /** Shown on a run's page, above the transcript. */
  RunSection?: ComponentType<{ run: RunDetail }>;
  /** Keys that it handles itself, for the list that `?` shows. */
  shortcuts?: { keys: string; does: string }[];
}
