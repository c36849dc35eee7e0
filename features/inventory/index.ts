import type { Feature } from '../../engine/feature';
import { skill } from './skill';

export { assessCollection, collect, collectionReport, whichNodes } from './collect';
export { configuration } from './configuration';
export { unifiedDiff } from './diff';
export { loadNodeFacts } from './facts';
export { interfaces } from './interfaces';
export { hexOf, type InventoryPart, interfaceNames, snmpTextOf, type Walker } from './part';
export { system } from './system';
export { vendorOf } from './vendors';
export { byNode, freshness, freshnessOf, visibleIn } from './views';
export { withoutTimestamps } from './volatile';

export const feature = { skill } as const satisfies Feature;
