import { local } from './activities';
import { awaitCancellation, endWith } from './endings';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';
import { startRun } from './start-run';

/** A background task: it runs each iteration when that is due, until the task is finished, paused or cancelled. */
export async function task(taskId: number): Promise<string> {
  const signals = listenFor();
  for (;;) {
    const next = await local.beginTaskIterationIfDue(taskId);

    if (next.kind === 'wait') {
      await signals.waitFor('the next iteration', next.waitMs);
    } else if (next.kind === 'run') {
      await startRun(next.runId);
      do {
        await signals.waitFor(`run ${next.runId} to end`);
        await keepHistoryShort(taskId);
      } while ((await local.recordTaskIteration(taskId)) === next.runId);
    } else if (next.outcome === 'cancelled') {
      await awaitCancellation(taskId, signals);
    } else if (!signals.cameMeanwhile()) {
      return endWith(next);
    }
    await keepHistoryShort(taskId);
  }
}
