import type { Feature } from '../../engine/feature';
import { skill } from './skill';

export { openBackup } from './backups';
export {
  assessCollection,
  collect,
  collectionReport,
  collectNode,
  whichNodes,
} from './collect';
export { openCompressed, sealCompressed } from './compressed';
export { configuration } from './configuration';
export { unifiedDiff } from './diff';
export { loadNodeFacts } from './facts';
export { interfaces } from './interfaces';
export { keepNodeSecrets, openNodeSecrets } from './node-secrets';
export { hexOf, type InventoryPart, interfaceNames, snmpTextOf, type Walker } from './part';
export { byProblem } from './problems';
export { saveForNode, savePart } from './save';
export { software } from './software';
export { type Collector, collectorFor, givingUp, requireRead, wholeText } from './sources';
export { system } from './system';
export { vendorOf } from './vendors';
export { byNode, freshness, freshnessOf, visibleIn } from './views';
export { withoutTimestamps } from './volatile';

export const feature = { skill } as const satisfies Feature;
