import { EVERYTHING } from '../temporal/names';
import { remote } from './activities';
import { followPlan } from './follow-plan';

/** Checks that nodes answer, a batch at a time. One workflow serves the whole estate. */
export function poll(): Promise<void> {
  return followPlan(EVERYTHING, remote.pollNodes);
}
