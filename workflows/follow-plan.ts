import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { ParentClosePolicy, startChild } from '@temporalio/workflow';
import { type Plan, workflowIdOf } from '../temporal/names';
import { keepHistoryShort } from './history';
import type { run } from './run';
import { listenForWakes } from './wakes';

/**
 * The life of a task, an operator or an approval: ask Postgres what is due, start it, sleep.
 * Every change that matters wakes it, the end of its own run included.
 */
export async function followPlan(
  subjectId: number,
  plan: (subjectId: number) => Promise<Plan>,
): Promise<void> {
  const wakes = listenForWakes();
  for (;;) {
    const next = await plan(subjectId);
    if (next.kind === 'end' && !wakes.pending()) return;
    if (next.kind === 'run') await startRun(next.runId);
    await wakes.next(next.kind === 'wait' ? next.waitMs : undefined);
    await keepHistoryShort(subjectId);
  }
}

async function startRun(runId: number): Promise<void> {
  try {
    await startChild<typeof run>('run', {
      workflowId: workflowIdOf({ workflow: 'run', subjectId: runId }),
      args: [runId],
      // The parent continues as new while its run goes on.
      parentClosePolicy: ParentClosePolicy.ABANDON,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
