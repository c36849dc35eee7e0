import { local } from './activities';
import { followPlan } from './follow-plan';

/** Opens a maintenance window at its time, and at its end releases the alarms that still fire. */
export function maintenance(windowId: number): Promise<void> {
  return followPlan(windowId, local.advanceMaintenance);
}
