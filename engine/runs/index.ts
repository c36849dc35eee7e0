import type { Feature } from '../feature';
import { withdrawForDeletedNodes } from './approvals';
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
  beforeObjectsDeleted: (tx, { objectIds }) => withdrawForDeletedNodes(tx, objectIds),
  upkeep: ({ db }) => withdrawForDeletedNodes(db),
} as const satisfies Feature;
