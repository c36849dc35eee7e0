import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ChildWorkflowCancellationType,
  ParentClosePolicy,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { epochOf, inEpoch } from '../temporal/epochs';
import { workflowIdOf } from '../temporal/names';
import { summaryOf } from '../temporal/summaries';

/** Starts a run as a child workflow, unless it is running already. The parent gets a `wake` signal when the run ends. */
export async function startRun(runId: number): Promise<void> {
  const address = { workflow: 'run', subjectId: runId };
  try {
    await startChild('run', {
      workflowId: inEpoch(workflowIdOf(address), epochOf(workflowInfo().taskQueue)),
      args: [runId],
      staticSummary: summaryOf(address),
      // The parent may continue as new or be cancelled meanwhile. Cancelling a run's tree goes through Postgres.
      parentClosePolicy: ParentClosePolicy.ABANDON,
      cancellationType: ChildWorkflowCancellationType.ABANDON,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
