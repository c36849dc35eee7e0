import { local } from './activities';
import { followPlan } from './follow-plan';

/** Starts each iteration of a task when it is due, as a child run, and ends with the task. */
export function task(taskId: number): Promise<void> {
  return followPlan(taskId, local.advanceTask);
}
