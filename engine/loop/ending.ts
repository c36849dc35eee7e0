import { Counter } from 'prom-client';
import { loadActor } from '../../core/access/load-actor';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { type Bus, publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { json } from '../../core/store/sql';
import { type Call, latestCalls, resumeCall } from '../gate/calls';
import { settleCall } from '../gate/settle';
import { releaseRunSlot } from './admission';
import { type Evidence, findEvidence } from './evidence';
import { failedEnding, type RunEnding } from './next-step';
import { passRetryTurn } from './outages';
import { lockIfUnfinished, type Run } from './runs';
import { appendStep } from './transcript';

const MAX_FAULTS = 8;
const EXPLANATION_LENGTH = 500;

const runsEnded = new Counter({
  name: 'nocturne_runs_total',
  help: 'Runs that have ended',
  labelNames: ['kind', 'outcome'],
});

/**
 * Ends a run. The caller must hold its lock. All open calls are closed, so nothing can be sent or approved
 * later.
 */
export async function endRun(tx: Db, run: Run, ending: RunEnding): Promise<void> {
  const descendants = await tx.all<Run>`
    select * from runs where root_id = ${run.rootId} and ${run.id} = any(ancestors) and ended_at is null
    order by id for no key update`;
  for (const child of descendants.filter(({ ancestors }) => ancestors.at(-1) === run.id)) {
    await cancelRun(tx, child.id, 'The run that delegated to it has ended.');
  }
  for (const call of await latestCalls(tx, run.id)) {
    if (call.status === 'open') await interruptCall(tx, call);
  }
  const report = ending.state === 'completed' ? ending.report : undefined;
  const failure = ending.state === 'failed' ? ending.failure : undefined;
  const evidence = ending.state === 'completed' ? (ending.evidence ?? (await allEvidenceOf(tx, run))) : [];
  const uncited = ending.state === 'completed' && ending.uncited === true;
  await tx.run`
    update runs set ended_at = now(), explanation = ${ending.explanation}, failure = ${failure}, outage = null,
      report = ${json(report)}, evidence = ${json(evidence)}, uncited = ${uncited}
    where id = ${run.id}`;
  const draft = await tx.first<Draft>`delete from drafts where run_id = ${run.id} returning position, text`;
  if (draft && run.kind === 'chat' && ending.state === 'cancelled') await keepDraft(tx, run.id, draft);
  if (run.parentCallId) await resumeCall(tx, run.parentCallId);
  else if (run.kind !== 'mcp') await wake(tx, run.kind, run.subjectId);
  await releaseRunSlot(tx, run, ending.state);
  await passRetryTurn(tx, run.id);
  if (ending.state === 'cancelled') await publish(tx, `cancelled:${run.id}`);
  runsEnded.inc({ kind: run.kind, outcome: failure ?? ending.state });
}

interface Draft {
  position: number;
  text: string;
}

/** The user has read this part of the answer, and their next message may refer to it. */
async function keepDraft(tx: Db, runId: number, { position, text }: Draft): Promise<void> {
  const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  const reply = {
    kind: 'reply',
    text,
    provider: '',
    model: '',
    stop: 'length',
    usage,
    durationMs: 0,
  } as const;
  if (text.trim() === '' || !(await appendStep(tx, runId, position, reply))) return;
  await appendStep(tx, runId, position + 1, {
    kind: 'notice',
    text: 'The reply above was stopped before it was finished.',
  });
}

async function interruptCall(tx: Db, call: Call): Promise<void> {
  const [text] = await tx.column<string | null>`select result_if_stopped from calls where id = ${call.id}`;
  await settleCall(
    tx,
    call,
    text ? { status: 'scheduled', text } : { status: 'skipped', text: 'Interrupted: the run ended.' },
  );
}

/** Ends a run that exists for a single call, with the outcome of that call. */
export async function endWithCall(tx: Db, run: Run): Promise<void> {
  const { status, result } = await tx.one<Pick<Call, 'status'> & { result: string }>`
    select status, result from calls where run_id = ${run.id} /* A settled call's result is not null. */`;
  const explanation = shorten(result, EXPLANATION_LENGTH);
  await endRun(
    tx,
    run,
    status === 'done' ? { state: 'completed', explanation } : failedEnding('call-failed', explanation),
  );
}

async function allEvidenceOf(tx: Db, run: Run): Promise<Evidence[]> {
  const actor = await loadActor(tx, run.userId, run.narrowedTo);
  return actor ? findEvidence(tx, actor, run.id) : [];
}

/** Ends a run from outside its loop. Returns false if it had already ended. */
export function stopRun(db: Db, runId: number, ending: RunEnding): Promise<boolean> {
  return db.transaction(async (tx) => {
    const run = await lockIfUnfinished(tx, runId);
    if (run) await endRun(tx, run, ending);
    return run !== undefined;
  });
}

export function cancelRun(db: Db, runId: number, explanation: string): Promise<boolean> {
  return db.transaction(async (tx) => {
    const stopped = await stopRun(tx, runId, { state: 'cancelled', explanation });
    if (stopped) await wake(tx, 'run', runId);
    return stopped;
  });
}

/** Counts an unexpected error. After too many in a row it ends the run. Returns whether the run is over. */
export async function recordFault(db: Db, runId: number): Promise<boolean> {
  // A run can be deleted, with its chat, while a step is under way.
  const [faults] =
    await db.column<number>`update runs set faults = faults + 1 where id = ${runId} returning faults`;
  if (faults === undefined) return true;
  if (faults < MAX_FAULTS) return false;
  return stopRun(
    db,
    runId,
    failedEnding('internal', 'Nocturne kept failing at this step. Its log has the error.'),
  );
}

/** Runs `work` with a signal that aborts as soon as the run is cancelled, in whichever process that happens. */
export async function untilCancelled<Result>(
  { db, bus }: { db: Db; bus: Bus },
  runId: number,
  work: (cancelled: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const cancelled = new AbortController();
  const unsubscribe = bus.subscribe(`cancelled:${runId}`, () => {
    db.first`select from runs where id = ${runId} and state <> 'cancelled'`.then(
      (goesOn) => goesOn || cancelled.abort(new Refusal('conflict', 'The run was cancelled')),
      () => {},
    );
  });
  try {
    return await work(cancelled.signal);
  } finally {
    unsubscribe();
  }
}
