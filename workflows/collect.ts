import { EVERYTHING } from '../temporal/names';
import { remote } from './activities';
import { followPlan } from './follow-plan';

/** Polls every metric, and ends when none is left to poll. */
export function collect(): Promise<void> {
  return followPlan(EVERYTHING, remote.collectMetrics);
}

/** Keeps anomaly profiles up to date. It waits on a model, which polling must never do. */
export function profile(): Promise<void> {
  return followPlan(EVERYTHING, remote.buildProfiles);
}
