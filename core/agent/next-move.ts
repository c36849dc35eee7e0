import { type ClearedCall, clearCalls } from '../gate/clear';
import type { Unattributed } from '../gate/screen';
import type { Db } from '../store/db';
import { admit, release } from './admission';
import { takeAmendments } from './amendments';
import { endRun, endWithCall } from './ending';
import { runIsHeld } from './held';
import { judge } from './judge';
import { describeRun } from './labels';
import { appendOwnCall } from './replies';
import { ASK_CONFIRMATION } from './report';
import { lockIfUnfinished, type Run } from './runs';
import { appendStep, nextPosition, type Transcripts } from './transcript';

export interface AgentServices extends Unattributed {
  transcripts: Transcripts;
}

/** What a run's workflow does next. It crosses into Temporal, so it holds only ids, names and codes. */
export type Move =
  | { kind: 'think'; iteration: number; scripted: boolean }
  | { kind: 'act'; calls: ClearedCall[] }
  | { kind: 'wait'; waitMs?: number; children?: number[] }
  | { kind: 'end'; outcome: string };

/**
 * Works out the next move from the rows alone. So it does not matter who asks, or how often:
 * a retry, a second worker, a reset workflow and a brand-new one all carry on from the same place.
 */
export function nextMove(services: AgentServices, runId: number): Promise<Move> {
  return services.db.transaction(async (tx) => {
    const run = await lockIfUnfinished(tx, runId);
    if (!run) return endOf(tx, runId);
    if (await runIsHeld(tx, run)) {
      await release(tx, run, 'waiting');
      return { kind: 'wait' };
    }

    const clearance = await clearCalls({ ...services, db: tx }, runId);
    if (clearance.kind === 'run') return onceAdmitted(tx, run, { kind: 'act', calls: clearance.calls });
    if (clearance.kind === 'wait') {
      await release(tx, run, 'waiting');
      const children = await tx.column<number>`
        select id from runs where parent_id = ${runId} and queued_at is null and ended_at is null`;
      return { ...clearance, children };
    }

    if (run.kind === 'mcp') {
      await endWithCall(tx, run);
      return endOf(tx, runId);
    }
    if (run.script) {
      // Nothing is judged: the script's next step ends the run or makes its next call.
      const [iteration = 1] = await tx.column<number>`select count(*) from steps where run_id = ${runId}`;
      return onceAdmitted(tx, run, { kind: 'think', iteration, scripted: true });
    }

    const transcript = await services.transcripts.load(tx, runId);
    const steps = transcript.filter((step) => step.runId === runId);
    const functions = services.registry.functions.map(({ name }) => name);
    const verdict = judge(run, steps, functions);
    if (verdict.state === 'asking') {
      await appendOwnCall(tx, runId, nextPosition(steps), '', {
        name: ASK_CONFIRMATION,
        arguments: { question: verdict.question },
      });
      return nextMove({ ...services, db: tx }, runId);
    }
    if (verdict.state !== 'running') {
      await endRun(tx, run, verdict);
      return endOf(tx, runId);
    }
    const notice = [await takeAmendments(tx, run, transcript), verdict.notice].filter(Boolean).join('\n\n');
    if (notice) await appendStep(tx, runId, nextPosition(steps), { kind: 'notice', text: notice });
    const iteration = steps.filter(({ kind }) => kind === 'reply').length + 1;
    return onceAdmitted(tx, run, { kind: 'think', iteration, scripted: false });
  });
}

async function onceAdmitted(tx: Db, run: Run, move: Move): Promise<Move> {
  return (await admit(tx, run)) ? move : { kind: 'wait' };
}

async function endOf(tx: Db, runId: number): Promise<Move> {
  return { kind: 'end', outcome: (await describeRun(tx, runId)).outcome };
}
