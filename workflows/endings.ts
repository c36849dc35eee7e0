import { ApplicationFailure, workflowInfo } from '@temporalio/workflow';
import type { Ending } from '../temporal/names';
import { local } from './activities';
import type { Signals } from './signals';

/** Returns an outcome that Postgres has already committed, or fails the workflow with only the failure's code. */
export function endWith({ outcome, failure }: Ending): string {
  if (!failure) return outcome;
  throw Object.assign(ApplicationFailure.nonRetryable(failure, failure), { stack: '' });
}

/**
 * Temporal shows a workflow as Cancelled only if a client asked for that, so this asks through the outbox. It is called
 * when no step is in progress, so that no write is cut short. It throws the cancellation, unless a signal comes first.
 */
export async function awaitCancellation(subjectId: number, signals: Signals): Promise<void> {
  await local.requestCancellation(workflowInfo().workflowType, subjectId);
  await signals.waitFor('Temporal to record the cancellation');
}
