import { runPollLoop } from '../../core/estate/poll-loop';
import { POLL_DUE } from '../../core/estate/polling';
import { pruneEstate } from '../../core/estate/retention';
import type { Feature } from '../../engine/feature';
import { skill } from './alarm-skill';
import { operations as bulkOperations } from './bulk-routes';
import { operations as eventOperations } from './event-routes';
import { functions } from './functions';
import { operations as historyOperations } from './history-routes';
import { operations } from './routes';

export const feature = {
  functions,
  skill,
  operations: [...operations, ...bulkOperations, ...eventOperations, ...historyOperations],
  topics: ['objects', 'alarms', 'events'],
  jobs: [
    { workflow: 'poll', due: POLL_DUE, always: true, step: ({ db, signal }) => runPollLoop(db, signal) },
  ],
  retention: [pruneEstate],
} as const satisfies Feature;
