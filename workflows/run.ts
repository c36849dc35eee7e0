import { CancellationScope, upsertSearchAttributes } from '@temporalio/workflow';
import type { ClearedCall, Move, Wait } from '../activities';
import type { Ending } from '../temporal/names';
import { NocturneKind, NocturneNodes, NocturneOperator, NocturneOutcome } from '../temporal/search-keys';
import { local, remote } from './activities';
import { awaitCancellation, endWith } from './endings';
import { keepHistoryShort } from './history';
import { listenFor, type Signals } from './signals';
import { startRun } from './start-run';

/** One run of the agent. Prompts and output stay in Postgres; only ids, names and codes pass through here. */
export async function run(runId: number): Promise<string> {
  const signals = listenFor('decision', 'answer');
  let ending: Ending | undefined;
  // A cancel from the Temporal UI goes to Postgres like any other, so a write in progress is stopped and recorded.
  CancellationScope.current().cancelRequested.catch(async () => {
    if (!ending) await CancellationScope.nonCancellable(() => local.cancelRun(runId));
  });

  ending = await CancellationScope.nonCancellable(() => agentLoop(runId, signals));
  while (ending.outcome === 'cancelled') await awaitCancellation(runId, signals);
  return endWith(ending);
}

async function agentLoop(runId: number, signals: Signals): Promise<Ending> {
  await label(runId);
  let move = await local.nextMove(runId);

  while (move.kind !== 'end') {
    if (move.kind === 'think') {
      move = await think(runId, move.iteration, move.scripted);
      continue;
    }
    if (move.kind === 'act') {
      move = await actOnAll(runId, move.calls);
    } else {
      await Promise.all([label(runId), ...(move.children ?? []).map(startRun)]);
      await signals.waitFor(describe(move), move.waitMs);
      move = await local.nextMove(runId);
    }
    await keepHistoryShort(runId);
  }

  await label(runId);
  return move;
}

function think(runId: number, iteration: number, scripted: boolean): Promise<Move> {
  const summary = `${scripted ? 'Script step' : 'Model call'} ${iteration}`;
  return remote.callModel.executeWithOptions({ summary }, [runId, iteration]);
}

async function actOnAll(runId: number, calls: ClearedCall[]): Promise<Move> {
  const [move] = await Promise.all(calls.map((call) => act(runId, call, calls.length === 1)));
  return move ?? local.nextMove(runId);
}

function act(runId: number, call: ClearedCall, alone: boolean): Promise<Move | undefined> {
  const [first, ...others] = call.targets;
  const where = others.length > 0 ? `${others.length + 1} nodes` : first;
  const summary = (where ? `${call.name} on ${where}` : call.name).slice(0, 100);
  return (call.remote ? remote : local).callFunction.executeWithOptions({ summary }, [runId, call.id, alone]);
}

function describe(wait: Wait): string {
  switch (wait.reason) {
    case 'approval':
      return `a decision on approval ${wait.ids[0]}`;
    case 'question':
      return `the answer to question ${wait.ids[0]}`;
    case 'delegation':
      return `delegated run ${wait.ids.join(', ')}`;
    case 'call':
      return `call ${wait.ids[0]} to go on`;
    case 'provider':
      return `the next try of the model provider ${wait.provider.slice(0, 100)}, which has failed`;
    case 'slot':
      return 'a free run slot';
    case 'cost':
      return 'midnight UTC, or a higher daily cost limit';
    case 'hold':
      return 'a person to release the hold on this run';
  }
}

/** Lets the Temporal UI find the run by kind, operator, node and outcome. */
async function label(runId: number): Promise<void> {
  const { kind, operatorId, nodes, outcome } = await local.describeRun(runId);
  upsertSearchAttributes([
    { key: NocturneKind, value: kind },
    { key: NocturneOperator, value: operatorId },
    { key: NocturneNodes, value: nodes.length > 0 ? nodes : null },
    { key: NocturneOutcome, value: outcome },
  ]);
}
