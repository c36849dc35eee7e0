import { condition, defineSignal, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { SignalName } from '../temporal/names';

export interface Signals {
  /** Waits for a signal, or until the time has passed. It holds no worker, and the Temporal UI shows `what`. */
  waitFor(what: string, timeoutMs?: number): Promise<void>;
  /** Whether a signal has come since the last wait or check. If so, what was read from Postgres may be out of date. */
  cameMeanwhile(): boolean;
}

/** Listens for `wake` and the named signals. Their contents are never trusted: the workflow asks Postgres. */
export function listenFor(...names: SignalName[]): Signals {
  let signalled = false;
  for (const name of ['wake', ...names]) {
    setHandler(defineSignal(name), () => {
      signalled = true;
    });
  }
  // The signal that started the workflow has just been handled, and nothing has been read yet.
  signalled = false;

  return {
    async waitFor(what, timeoutMs) {
      const summary = `Waiting for ${what}`;
      setCurrentDetails(summary);
      if (timeoutMs === undefined) await condition(() => signalled);
      else await condition(() => signalled, Math.max(timeoutMs, 1), { summary });
      setCurrentDetails('');
      signalled = false;
    },
    cameMeanwhile() {
      const came = signalled;
      signalled = false;
      return came;
    },
  };
}
