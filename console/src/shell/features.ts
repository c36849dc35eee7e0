import type { Feature, NavEntry } from './feature';

const modules = import.meta.glob<Feature>('../features/*/index.{ts,tsx}', { eager: true, import: 'feature' });

export const features = Object.entries(modules).map(([name, feature]) => ({ name, ...feature }));

export const navEntries: NavEntry[] = features
  .flatMap(({ nav }) => nav ?? [])
  .sort((a, b) => a.order - b.order);
