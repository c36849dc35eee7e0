import type { ComponentType, PropsWithChildren } from 'react';
import type { Right, RunDetail } from '../api/types';
import type { SectionName } from './sections';

interface FeatureRoute {
  /** As react-router writes it: `/tasks/:id`. */
  path: string;
  /** Those who lack it are told so in place of the page, and see no navigation entry for it. */
  right?: Right;
  /** Loaded when it is first visited. */
  page: () => Promise<{ default: ComponentType }>;
  /** Shown without navigation and panels, as in a window of its own. */
  bare?: true;
}

export interface NavEntry {
  label: string;
  to: string;
  section: SectionName;
  /** Its position within the section, whose own link opens the first entry. */
  order: number;
  /** `g` and then this key goes there. */
  key?: string;
  /** Other paths under which it counts as the current entry. */
  covers?: string[];
  /** Shown after the section's label, such as a count. */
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
