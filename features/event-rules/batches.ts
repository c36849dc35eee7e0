import { sleepUnlessAborted, withDeadline } from '../../core/common/waiting';
import { POLL_ACTIVITY_MS } from '../../core/estate/poll-loop';
import type { Services } from '../../engine/gate/operation';
import type { Plan } from '../../temporal/names';
import { processEvents } from './process';
import { hasEnabledRules } from './progress';

/** In a storm, this many milliseconds of events are taken together. */
const GAP_MS = 250;

/** Hears of new events from Postgres, so Temporal's history does not grow with their number. */
export async function processEventBatches(services: Services, signal: AbortSignal): Promise<Plan> {
  const shift = withDeadline(signal, POLL_ACTIVITY_MS);
  for await (const _ of services.bus.changes('changed:events', shift)) {
    if (!(await hasEnabledRules(services.db))) return { kind: 'end' };
    for (let more = true; more && !shift.aborted; ) {
      more = (await processEvents({ ...services, signal })).kind !== 'end';
    }
    await sleepUnlessAborted(GAP_MS, shift);
  }
  signal.throwIfAborted();
  return { kind: 'wait', waitMs: 0 };
}
