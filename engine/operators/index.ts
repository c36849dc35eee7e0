import type { Feature } from '../feature';
import { functions } from './functions';
import { operations } from './routes';

export const feature = {
  functions,
  operations,
  topics: ['operators', 'observations'],
} as const satisfies Feature;
