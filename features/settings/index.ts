import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { operations as skillOperations } from './skill-routes';

export const feature = {
  operations: [...operations, ...skillOperations],
  topics: ['settings'],
} as const satisfies Feature;
