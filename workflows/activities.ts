import { proxyActivities, proxyLocalActivities, type RetryPolicy } from '@temporalio/workflow';
import type { Activities } from '../activities';

/** Never given up here: how often a thing may fail is counted in Postgres, where a crash is not a failure. */
const retry: RetryPolicy = { initialInterval: '500ms', maximumInterval: '30s' };

/** Work that waits on a model or a device. The heartbeat is what notices a dead worker. */
export const remote = proxyActivities<Activities>({
  // Temporal needs a limit, but none may cut a write short. Reads and model calls have deadlines of their own.
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '7s',
  retry,
});

/** Short, idempotent work in Postgres, done without a round trip to the Temporal server. */
export const local = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1m',
  retry: { ...retry, maximumInterval: '5s' },
  localRetryThreshold: '3s',
});
