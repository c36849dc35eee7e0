import type { Feature } from '../../engine/feature';
import { CHANGES_DUE } from './advance';
import { pruneChanges } from './retention';
import { operations } from './routes';
import { skill } from './skill';

export const feature = {
  skill,
  operations,
  topics: ['changes'],
  jobs: [{ workflow: 'change', due: CHANGES_DUE }],
  retention: [pruneChanges],
} as const satisfies Feature;
