import { continueAsNew, workflowInfo } from '@temporalio/workflow';

/** Far below Temporal's limits, so that a worker that takes over has little to replay. */
const MAX_EVENTS = 1000;

/** A workflow holds no state but its subject's id, so it can continue as new between any two steps. */
export async function keepHistoryShort(subjectId: number): Promise<void> {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  if (historyLength > MAX_EVENTS || continueAsNewSuggested) await continueAsNew(subjectId);
}
