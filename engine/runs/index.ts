import type { Feature } from '../feature';
import { functions } from './functions';
import { operations, streams } from './routes';

export const feature = {
  functions,
  operations,
  streams,
  topics: ['runs', 'questions'],
} as const satisfies Feature;
