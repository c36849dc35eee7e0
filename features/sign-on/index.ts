import type { Feature } from '../../engine/feature';
import { recheckSignOns } from './recheck';
import { mount, operations } from './routes';

export const feature = { operations, mount, upkeep: recheckSignOns } as const satisfies Feature;
