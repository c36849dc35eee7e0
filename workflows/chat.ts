import { local } from './activities';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';
import { startRun } from './start-run';

/** Runs a chat's turn and returns how it ended. The next message starts the workflow again, so an idle chat costs nothing. */
export async function chat(chatId: number): Promise<string> {
  const signals = listenFor();
  let startedRunId: number | undefined;
  for (;;) {
    const turn = await local.findLatestTurn(chatId);

    if (turn.kind === 'run') {
      if (turn.runId !== startedRunId) await startRun(turn.runId);
      startedRunId = turn.runId;
      await signals.waitFor(`run ${turn.runId} to answer`);
    } else if (!signals.cameMeanwhile()) {
      return turn.outcome;
    }
    await keepHistoryShort(chatId);
  }
}
