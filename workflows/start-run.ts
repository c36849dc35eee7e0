import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ChildWorkflowCancellationType,
  ParentClosePolicy,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { epochOf, inEpoch } from '../temporal/epochs';
import { workflowIdOf } from '../temporal/names';

/** Starts a run as a child workflow, unless it is under way already. Its end comes back as a wake. */
export async function startRun(runId: number): Promise<void> {
  try {
    await startChild('run', {
      workflowId: inEpoch(
        workflowIdOf({ workflow: 'run', subjectId: runId }),
        epochOf(workflowInfo().taskQueue),
      ),
      args: [runId],
      // The parent may continue as new or be cancelled meanwhile. Cancelling a run's tree goes through Postgres.
      parentClosePolicy: ParentClosePolicy.ABANDON,
      cancellationType: ChildWorkflowCancellationType.ABANDON,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
