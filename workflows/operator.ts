import { local } from './activities';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';
import { startRun } from './start-run';

const SLEEPS_UNTIL = {
  schedule: 'the next iteration, or a major alarm',
  alarm: 'the shortest interval to pass, after an alarm',
  budget: 'midnight UTC, because the daily token budget is spent',
};

/** An operator's loop: it sleeps for as long as it chose or until an alarm, runs an iteration, and records the result. */
export async function operator(operatorId: number): Promise<string> {
  const signals = listenFor('alarm');
  for (;;) {
    const next = await local.beginOperatorIterationIfDue(operatorId);

    if (next.kind === 'wait') {
      await signals.waitFor(SLEEPS_UNTIL[next.reason], next.waitMs);
    } else if (next.kind === 'run') {
      await startRun(next.runId);
      do {
        await signals.waitFor(`run ${next.runId} to end`);
        await keepHistoryShort(operatorId);
      } while ((await local.recordOperatorIteration(operatorId)) === next.runId);
    } else if (!signals.cameMeanwhile()) {
      return next.outcome;
    }
    await keepHistoryShort(operatorId);
  }
}
