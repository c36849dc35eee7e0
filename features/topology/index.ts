import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';

export { peer, peersOf } from './links';
export { ownersOf } from './locate';
export { lldp } from './neighbours';

export const feature = { skill, operations } as const satisfies Feature;
export { type MapMark, mapLink } from './marks';
