import { wake } from '../../core/store/outbox';
import type { Feature } from '../../engine/feature';
import { EVERYTHING } from '../../temporal/names';
import { processEventBatches } from './batches';
import { EVENTS_DUE, hasEnabledRules } from './progress';
import { skill } from './skill';

export { RULE_SOURCE } from './alarm-actions';

export const feature = {
  skill,
  topics: ['event-rules'],
  jobs: [
    { workflow: 'events', due: EVENTS_DUE, step: (context) => processEventBatches(context, context.signal) },
  ],
  async onWorkerStart(db) {
    if (await hasEnabledRules(db)) await wake(db, 'events', EVERYTHING);
  },
} as const satisfies Feature;
