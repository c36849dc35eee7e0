import type { Feature } from '../feature';
import { functions } from './functions';
import { pruneAgents } from './retention';
import { operations } from './routes';
import { advanceTriage, queueMatchingAlarms, TRIAGE_DUE } from './triage';

export const feature = {
  functions,
  operations,
  topics: ['agents'],
  jobs: [{ workflow: 'triage', due: TRIAGE_DUE, step: advanceTriage }],
  retention: [pruneAgents],
  onAlarmChange: queueMatchingAlarms,
} as const satisfies Feature;
