import type { Feature } from '../../engine/feature';
import { operations as questionOperations } from './question-routes';
import { operations } from './routes';
import { operations as skillOperations } from './skill-routes';

export const feature = {
  operations: [...operations, ...questionOperations, ...skillOperations],
  topics: ['settings'],
} as const satisfies Feature;
