import type { Feature } from '../feature';
import { refuseIfWatched } from './accounts';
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
  beforeObjectsDeleted: refuseIfWatched,
  onAlarmChange: reactToAlarms,
} as const satisfies Feature;
