import { matchRoutes } from 'react-router';
import type { Right } from '../api/types';
import type { Feature, NavEntry } from './feature';

const modules = import.meta.glob<Feature>('../features/*/index.{ts,tsx}', { eager: true, import: 'feature' });

export const features = Object.entries(modules).map(([name, feature]) => ({ name, ...feature }));

export const routes = features.flatMap((feature) => feature.routes);

/** The right that the page at an address needs. */
export function rightFor(address: string): Right | undefined {
  return matchRoutes(routes, address)?.[0]?.route.right;
}

export const navEntries: NavEntry[] = features
  .flatMap(({ nav }) => nav ?? [])
  .sort((a, b) => a.order - b.order);
