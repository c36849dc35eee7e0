import type { Feature } from '../../engine/feature';
import { ANALYSES_DUE, startAnalyses } from './analysis/start';
import { pruneIncidents } from './retention';
import { operations } from './routes';
import { skill } from './skill';

export const feature = {
  skill,
  operations,
  topics: ['incidents'],
  jobs: [{ workflow: 'analyses', due: ANALYSES_DUE, step: startAnalyses }],
  retention: [pruneIncidents],
} as const satisfies Feature;
