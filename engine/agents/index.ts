import type { Feature } from '../feature';
import { functions } from './functions';
import { operations } from './routes';

export const feature = { functions, operations, topics: ['agents'] } as const satisfies Feature;
