import { EVERYTHING } from '../temporal/names';
import { remote } from './activities';
import { followPlan } from './follow-plan';

/** Starts each incident's analysis once its storm has gathered and the cap allows, and ends when none waits. */
export function analyses(): Promise<void> {
  return followPlan(EVERYTHING, remote.startAnalyses);
}

/** Puts events through the policy, a batch at a time, and ends when none is left. A new one wakes it. */
export function events(): Promise<void> {
  return followPlan(EVERYTHING, remote.processEvents);
}
