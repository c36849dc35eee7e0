import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { type CallOutcome, loadCall } from '../../engine/gate/calls';
import { settleCall } from '../../engine/gate/settle';
import type { Change } from './records';

type Submitted = Pick<Change, 'id' | 'waitingCallId'>;

/** Answers the call that submitted the change, if it still waits. The change itself does not depend on that call. */
export async function answerWaitingCall(
  tx: Db,
  { waitingCallId }: Submitted,
  outcome: CallOutcome,
): Promise<void> {
  const call = waitingCallId === null ? undefined : await loadCall(tx, waitingCallId);
  if (call?.status !== 'open') return;
  await settleCall(tx, call, outcome);
  await wake(tx, 'run', call.runId);
}

/** A chat accepts no message while a call is open, so the call is answered now and does not wait for the window. */
export async function releaseChat(tx: Db, change: Submitted, windowStart: Date): Promise<void> {
  const call = change.waitingCallId === null ? undefined : await loadCall(tx, change.waitingCallId);
  if (call?.kind !== 'chat') return;
  await answerWaitingCall(tx, change, {
    status: 'scheduled',
    text: `Change ${change.id} is approved, and nothing has been sent yet. It starts by itself at ${windowStart.toISOString()}. The user gets a message when it ends.`,
  });
}
