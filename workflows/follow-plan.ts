import type { Plan } from '../temporal/names';
import { keepHistoryShort } from './history';
import { startRun } from './start-run';
import { listenForWakes } from './wakes';

/**
 * The life of a task, an operator, a chat or an approval: ask Postgres what is due, start it, sleep.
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
