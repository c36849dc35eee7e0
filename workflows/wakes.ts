import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import { WAKE_SIGNAL } from '../temporal/names';

export interface Wakes {
  /** Whether a wake has come since `next` last returned, so that what was read may be out of date. */
  pending(): boolean;
  /** Waits for a wake, or for the time to pass. It holds no worker meanwhile. */
  next(waitMs?: number): Promise<void>;
}

export function listenForWakes(): Wakes {
  let woken = false;
  setHandler(defineSignal(WAKE_SIGNAL), () => {
    woken = true;
  });
  // The signal that started the workflow has just been handled, and nothing has been read yet.
  woken = false;

  return {
    pending: () => woken,
    async next(waitMs) {
      await (waitMs === undefined ? condition(() => woken) : condition(() => woken, Math.max(waitMs, 1)));
      woken = false;
    },
  };
}
