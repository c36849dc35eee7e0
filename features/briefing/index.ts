import type { Feature } from '../../engine/feature';
import { functions } from './functions';

export const feature = { functions } as const satisfies Feature;
