import { EVERYTHING } from '../temporal/names';
import { remote } from './activities';
import { followPlan } from './follow-plan';

/** Revives work that has stalled, and deletes what is past its retention. */
export function upkeep(): Promise<void> {
  return followPlan(EVERYTHING, remote.keepUp);
}
