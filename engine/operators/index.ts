import type { Feature } from '../feature';
import { reactToAlarms } from './alarms';
import { OPERATORS_DUE } from './due';
import { functions } from './functions';
import { pruneNews, pruneOperators } from './retention';
import { operations } from './routes';

export const feature = {
  functions,
  operations,
  topics: ['operators', 'observations'],
  jobs: [{ workflow: 'operator', due: OPERATORS_DUE }],
  retention: [pruneOperators, pruneNews],
  onAlarmChange: reactToAlarms,
} as const satisfies Feature;
