import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { Db } from '../core/store/db';
import type { OutboxEntry } from '../core/store/outbox';
import { type Sql, sql } from '../core/store/sql';
import { inEpoch } from '../temporal/epochs';
import { TASK_QUEUE, workflowIdOf } from '../temporal/names';
import { summaryOf } from '../temporal/summaries';

/** For the workflows that can end as Failed or Cancelled: the rows that have not ended. */
const NOT_ENDED: Record<string, Sql | undefined> = {
  run: sql`select id from runs where ended_at is null`,
  task: sql`select id from tasks where outcome is null or run_requested or current_run_id is not null`,
};

/** Hands one outbox entry to Temporal. A signal starts its workflow, except for a run or a task that has ended. */
export async function deliverEntry(db: Db, client: Client, epoch: string, entry: OutboxEntry): Promise<void> {
  const { workflow, subjectId, name, aboutId } = entry;
  const workflowId = inEpoch(workflowIdOf(entry), epoch);
  const handle = client.workflow.getHandle(workflowId);
  const signalArgs = aboutId ? [aboutId] : [];
  const notEnded = NOT_ENDED[workflow];
  const hasEnded = async (): Promise<boolean> =>
    notEnded !== undefined && !(await db.first`select from (${notEnded}) not_ended where id = ${subjectId}`);

  if (name === 'cancel') {
    // Someone may have run the task again since its workflow asked to be cancelled.
    if (await hasEnded()) await wasRunning(handle.cancel());
    return;
  }
  // The order matters: a workflow closes only after its row has ended, so Postgres is asked second.
  if (notEnded && ((await wasRunning(handle.signal(name, ...signalArgs))) || (await hasEnded()))) return;

  await client.workflow.signalWithStart(workflow, {
    workflowId,
    args: [subjectId],
    taskQueue: inEpoch(TASK_QUEUE, epoch),
    staticSummary: summaryOf(entry),
    signal: name,
    signalArgs,
  });
}

/** Awaits a request to a workflow, and returns false if that workflow has closed or never existed. */
export async function wasRunning(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
