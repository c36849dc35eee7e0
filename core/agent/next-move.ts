import { type ClearedCall, clearCalls } from '../gate/clear';
import type { Unattributed } from '../gate/screen';
import type { Db } from '../store/db';
import { admit, release } from './admission';
import { endRun } from './ending';
import { judge } from './judge';
import { describeRun } from './labels';
import { lockIfUnfinished, type Run } from './runs';
import { appendStep, nextPosition, type Transcripts } from './transcript';

export interface AgentServices extends Unattributed {
  transcripts: Transcripts;
}

/** What a run's workflow does next. It crosses into Temporal, so it holds only ids, names and codes. */
export type Move =
  | { kind: 'think'; iteration: number }
  | { kind: 'act'; calls: ClearedCall[] }
  | { kind: 'wait'; waitMs?: number }
  | { kind: 'end'; outcome: string };

/**
 * Works out the next move from the rows alone. So it does not matter who asks, or how often:
 * a retry, a second worker, a reset workflow and a brand-new one all carry on from the same place.
 */
export function nextMove(services: AgentServices, runId: number): Promise<Move> {
  return services.db.transaction(async (tx) => {
    const run = await lockIfUnfinished(tx, runId);
    if (!run) return endOf(tx, runId);

    const clearance = await clearCalls({ ...services, db: tx }, runId);
    if (clearance.kind === 'run') return onceAdmitted(tx, run, { kind: 'act', calls: clearance.calls });
    if (clearance.kind === 'wait') {
      await release(tx, run, 'waiting');
      return clearance;
    }

    const steps = (await services.transcripts.load(tx, runId)).filter((step) => step.runId === runId);
    const verdict = judge(
      steps,
      run.limits,
      services.registry.functions.map(({ name }) => name),
    );
    if (verdict.state !== 'running') {
      await endRun(tx, run, verdict);
      return endOf(tx, runId);
    }
    if (verdict.notice)
      await appendStep(tx, runId, nextPosition(steps), { kind: 'notice', text: verdict.notice });
    const iteration = steps.filter(({ kind }) => kind === 'reply').length + 1;
    return onceAdmitted(tx, run, { kind: 'think', iteration });
  });
}

async function onceAdmitted(tx: Db, run: Run, move: Move): Promise<Move> {
  return (await admit(tx, run)) ? move : { kind: 'wait' };
}

async function endOf(tx: Db, runId: number): Promise<Move> {
  return { kind: 'end', outcome: (await describeRun(tx, runId)).outcome };
}
