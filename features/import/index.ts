import type { Feature } from '../../engine/feature';
import { mount } from './routes';

export { Containers } from './containers';
export { planAll } from './import';
export { type InventoryEntry, MAX_NODES, Remarks } from './inventory';
export { platformNamed } from './values';
export { writeImport } from './write';

export const feature = { mount } as const satisfies Feature;
