import { local } from './activities';
import { followPlan } from './follow-plan';

/** The perpetual loop: sleep as long as the operator chose, or until an alarm, then run an iteration as a child. */
export function operator(operatorId: number): Promise<void> {
  return followPlan(operatorId, local.advanceOperator);
}
