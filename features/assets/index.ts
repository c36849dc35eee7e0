import type { Feature } from '../../engine/feature';
import { pruneAssetChanges } from './change-log';
import { operations } from './routes';
import { skill } from './skill';

export const feature = {
  skill,
  operations,
  topics: ['assets'],
  retention: [pruneAssetChanges],
} as const satisfies Feature;
