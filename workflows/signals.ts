import { condition, defineSignal, setCurrentDetails, setHandler, workflowInfo } from '@temporalio/workflow';
import type { SignalName } from '../temporal/names';
import { summaryOf } from '../temporal/summaries';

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
      setCurrentDetails([summary, lostSummary()].filter(Boolean).join('\n\n'));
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

/** Temporal drops the summary when a workflow continues as new, so its link moves to the current details. */
function lostSummary(): string | undefined {
  const { continuedFromExecutionRunId, workflowType, workflowId } = workflowInfo();
  const subjectId = Number(/-(\d+)/.exec(workflowId)?.[1]);
  return continuedFromExecutionRunId && summaryOf({ workflow: workflowType, subjectId });
}
