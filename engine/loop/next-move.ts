import type { Db } from '../../core/store/db';
import type { Ending } from '../../temporal/names';
import { latestCalls } from '../gate/calls';
import { type ClearedCall, clearCalls } from '../gate/clear';
import type { SystemContext } from '../gate/evaluate-call';
import { isSingleCall } from '../gate/operation';
import { admitRun, queueAtCostLimit, releaseRunSlot } from './admission';
import { isAtCostLimit, msUntilMidnight } from './cost-limit';
import { endRun, endWithCall } from './ending';
import { answerAwaitingCitations, finalizeAnswer } from './finalize-answer';
import { runIsHeld } from './held';
import { takeLedgerUpdates } from './ledger-updates';
import { decideNextStep, type RunEnding } from './next-step';
import { passRetryTurn, providerFor, waitForProvider } from './outages';
import { appendOwnCall } from './replies';
import { ASK_CONFIRMATION } from './report';
import { lockIfUnfinished, type Run } from './runs';
import { appendStep, nextPosition, type Transcripts } from './transcript';
import { describeOpenCalls, type Wait } from './waits';

export interface AgentServices extends SystemContext {
  transcripts: Transcripts;
}

/** What a run's workflow does next. It crosses into Temporal, so it holds only ids, names and codes. */
export type Move =
  | { kind: 'think'; iteration: number; scripted: boolean }
  | { kind: 'act'; calls: ClearedCall[] }
  | ({ kind: 'wait'; waitMs?: number; children?: number[] } & Wait)
  | Ending;

/**
 * Decides the next move from the database alone. So a retry, a second worker, a reset workflow and a new
 * workflow all continue from the same point.
 */
export function nextMove(services: AgentServices, runId: number): Promise<Move> {
  return services.db.transaction(async (tx) => {
    // These share one round trip. Postgres runs them in order, so the reads come after the lock.
    const [run, isHeld, calls] = await Promise.all([
      lockIfUnfinished(tx, runId),
      runIsHeld(tx, runId),
      latestCalls(tx, runId),
    ]);
    if (!run) return endOf(tx, runId);
    if (isHeld) {
      await releaseRunSlot(tx, run, 'waiting');
      await passRetryTurn(tx, runId);
      return { kind: 'wait', reason: 'hold' };
    }

    const clearance = await clearCalls({ ...services, db: tx }, runId, calls);
    if (clearance.kind === 'run') return onceAdmitted(tx, run, { kind: 'act', calls: clearance.calls });
    if (clearance.kind === 'wait') {
      await releaseRunSlot(tx, run, 'waiting');
      const children = await tx.column<number>`
        select id from runs where parent_id = ${runId} and queued_at is null and ended_at is null`;
      return { ...clearance, ...(await describeOpenCalls(tx, runId)), children };
    }

    if (isSingleCall(run.kind)) {
      await endWithCall(tx, run);
      return endOf(tx, runId);
    }
    if (run.script) {
      // A script needs no decision here: its next step ends the run or makes its next call.
      const [iteration = 1] = await tx.column<number>`select count(*) from steps where run_id = ${runId}`;
      return onceAdmitted(tx, run, { kind: 'think', iteration, scripted: true });
    }

    return nextModelMove({ ...services, db: tx }, run);
  });
}

/** Once no call is open, the run ends, asks its user whether to continue, or calls its model. */
async function nextModelMove(services: AgentServices, run: Run): Promise<Move> {
  const { db: tx, models, registry, transcripts } = services;
  const [transcript, atCostLimit] = await Promise.all([
    transcripts.load(tx, run.id),
    run.kind !== 'chat' && isAtCostLimit(tx),
  ]);
  const steps = transcript.filter((step) => step.runId === run.id);
  const end = async (ending: RunEnding): Promise<Move> => {
    await endRun(tx, run, ending);
    return endOf(tx, run.id);
  };

  const functions = registry.functions.map(({ name }) => name);
  let verdict = decideNextStep(run, steps, functions);
  if (verdict.state === 'completed' && !verdict.evidence)
    verdict = await finalizeAnswer(tx, run, steps, verdict);
  if (verdict.state === 'asking') {
    await tx.run`update runs set lost_ms = 0 where id = ${run.id}`;
    await appendOwnCall(tx, run.id, nextPosition(steps), '', {
      name: ASK_CONFIRMATION,
      arguments: { question: verdict.question },
    });
    return nextMove(services, run.id);
  }
  if (verdict.state === 'failed') return end(answerAwaitingCitations(steps) ?? verdict);
  if (verdict.state !== 'running') return end(verdict);

  const text = [await takeLedgerUpdates(tx, run, transcript), verdict.notice].filter(Boolean).join('\n\n');
  if (text)
    await appendStep(tx, run.id, nextPosition(steps), { kind: 'notice', text, answer: verdict.answer });

  if (atCostLimit) {
    const ending = answerAwaitingCitations(steps);
    if (ending) return end(ending);
    await queueAtCostLimit(tx, run);
    await passRetryTurn(tx, run.id);
    return { kind: 'wait', reason: 'cost', waitMs: msUntilMidnight() };
  }

  const provider = providerFor(models, run.model);
  const delay = await waitForProvider(tx, run, provider);
  if (delay) {
    const ending = answerAwaitingCitations(steps);
    if (ending) return end(ending);
    return 'waitMs' in delay
      ? { kind: 'wait', reason: 'provider', provider, waitMs: delay.waitMs }
      : end(delay);
  }
  const iteration = steps.filter(({ kind }) => kind === 'reply').length + 1;
  return onceAdmitted(tx, run, { kind: 'think', iteration, scripted: false });
}

async function onceAdmitted(tx: Db, run: Run, move: Move): Promise<Move> {
  return (await admitRun(tx, run, move.kind === 'think' && !move.scripted))
    ? move
    : { kind: 'wait', reason: 'slot' };
}

async function endOf(tx: Db, runId: number): Promise<Move> {
  const run = await tx.first<
    Pick<Run, 'state' | 'failure'>
  >`select state, failure from runs where id = ${runId}`;
  return { kind: 'end', outcome: run?.state ?? 'deleted', failure: run?.failure };
}
