import { workflowInfo } from '@temporalio/workflow';
import { remote } from './activities';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';

/** Housekeeping. It repeats the step of the job that a feature declared under this workflow's type, until nothing is left. */
export async function job(subjectId: number): Promise<string> {
  const { workflowType } = workflowInfo();
  const signals = listenFor();
  for (;;) {
    const next = await remote.runJobStep.executeWithOptions({ summary: workflowType }, [
      workflowType,
      subjectId,
    ]);

    if (next.kind === 'wait') await signals.waitFor(`the next step of ${workflowType}`, next.waitMs);
    else if (!signals.cameMeanwhile()) return 'completed';
    await keepHistoryShort(subjectId);
  }
}
