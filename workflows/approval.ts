import { local } from './activities';
import { followPlan } from './follow-plan';

/** Waits for a person's decision, reminds them, and expires the approval if none comes. */
export function approval(approvalId: number): Promise<void> {
  return followPlan(approvalId, local.tendApproval);
}
