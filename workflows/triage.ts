import { local } from './activities';
import { followPlan } from './follow-plan';

/** Holds an agent's new alarms until the storm settles and its cap allows, starts one task for them all, and ends. */
export function triage(agentId: number): Promise<void> {
  return followPlan(agentId, local.advanceTriage);
}
