import type { Feature } from '../../engine/feature';
import { afterWrite, beforeWrite } from './around-writes';
import { keepChanges, pruneHistory } from './history';
import { operations } from './routes';
import { takeDueSnapshots } from './schedule';
import { whatChanged } from './what-changed';

export { describeChange } from './describe';
export { changesSince } from './history';
export { refreshSnapshots } from './refresh';
export { requestSnapshots } from './schedule';
export { interval as snapshotInterval } from './settings';
export { readSnapshots } from './store';
export type * from './types';

export const feature = {
  functions: [whatChanged],
  operations,
  jobs: [{ workflow: 'snapshots', always: true, step: takeDueSnapshots }],
  topics: ['snapshots'],
  retention: [pruneHistory],
  beforeObjectsDeleted: keepChanges,
  beforeWrite,
  afterWrite,
} as const satisfies Feature;
export { RULE_ORDER } from './facts';
