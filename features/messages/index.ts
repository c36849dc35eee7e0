import type { Feature } from '../../engine/feature';
import { operations as channelOperations } from './channel-routes';
import { operations } from './routes';
import { functions, skill } from './skill';

export const feature = {
  functions,
  skill,
  operations: [...operations, ...channelOperations],
  topics: ['messages'],
} as const satisfies Feature;
