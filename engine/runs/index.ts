import type { Feature } from '../feature';
import { APPROVALS_DUE, RUNS_DUE } from './due';
import { functions } from './functions';
import { pruneHistory } from './retention';
import { operations, streams } from './routes';

export const feature = {
  functions,
  operations,
  streams,
  topics: ['runs', 'questions'],
  jobs: [
    { workflow: 'run', due: RUNS_DUE },
    { workflow: 'approval', due: APPROVALS_DUE },
  ],
  retention: [pruneHistory],
} as const satisfies Feature;
