import type { DueStep } from '../activities';
import { local, remote } from './activities';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';

const SUMMARIES: Record<DueStep['step'], string> = {
  prepare: 'Pre-checks and snapshot',
  arm: 'Start the rollback timer',
  apply: 'Apply',
  verify: 'Post-checks',
  confirm: 'Confirm',
  inspect: 'Read the state',
  rollback: 'Roll back',
  save: 'Save',
};

const WAITS = { window: 'the change window to open', lock: 'another change to finish with a node' };

/** Carries out an approved change: waits for its window, then takes its nodes through their steps, a wave at a time. */
export async function change(changeId: number): Promise<string> {
  const signals = listenFor();
  for (;;) {
    const move = await local.advanceChange(changeId);

    if (move.kind === 'wait') await signals.waitFor(WAITS[move.reason], move.waitMs);
    else if (move.kind === 'act') await Promise.all(move.steps.map((due) => changeNode(changeId, due)));
    else if (!signals.cameMeanwhile()) return move.outcome;
    await keepHistoryShort(changeId);
  }
}

/** Each node goes at its own pace: a slow one must not use up another's timer. */
async function changeNode(changeId: number, { nodeId, name, step: first }: DueStep): Promise<void> {
  let step: DueStep['step'] | undefined = first;
  while (step) {
    const summary: string = `${SUMMARIES[step]} on ${name}`.slice(0, 100);
    step = await remote.takeChangeStep.executeWithOptions({ summary }, [changeId, nodeId, step]);
  }
}
