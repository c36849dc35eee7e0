import type { Feature } from '../feature';
import { operations } from './routes';
import { operations as storedOperations } from './stored/routes';

export const feature = {
  operations: [...operations, ...storedOperations],
  topics: ['providers'],
} as const satisfies Feature;
