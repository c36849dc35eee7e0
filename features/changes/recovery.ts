import { shorten } from '../../core/common/text';
import type { HostTimerReading } from '../../core/devices/ssh/host-timer';
import { ClaimDenied } from '../../engine/gate/errors';
import { fenceEntries } from '../../engine/gate/fence';
import { type Diagnosis, type DiagnosisFacts, diagnose } from './diagnosis';
import { describeSetback } from './forward';
import {
  type ChangeJob,
  isLost,
  loadPhaseEntries,
  msToDeadline,
  type PhaseEntries,
  type StepResult,
} from './job';
import { diffFromBefore, NodeError, pause, readConfiguration, readTimer } from './reading';
import { proveRollback } from './rollback-proof';
import { sendOnce, settleByReading } from './writing';

/** How long to wait for a node after its timer's deadline, or after the first problem if it has no timer. */
const RECOVERY_TIMEOUT_MS = 120_000;
/** The node is read at least this many times, even if the deadline passed during a long outage. */
const MIN_READINGS = 5;

interface Reading {
  diagnosis: Diagnosis;
  entries: PhaseEntries;
  configuration?: string;
  onHost?: HostTimerReading;
}

/**
 * Reads the node until the outcome of the change is clear. This serves as both the `inspect` and the `rollback` step,
 * so that a rollback is sent only right after a reading shows that it is needed.
 */
export async function recover(job: ChangeJob): Promise<StepResult> {
  await fenceLostWrites(job);
  let last: Diagnosis | undefined;
  let repeats = 0;
  for (let readings = 1; ; readings++) {
    let obstacle = 'The rollback timer is still pending, long after it should have fired.';
    let mustWait = true;
    try {
      const reading = await readState(job);
      repeats = reading.diagnosis === last ? repeats + 1 : 1;
      last = reading.diagnosis;
      const next = await actOn(job, reading, repeats);
      if (next) return { ...next, diffs: { ...(await diffsSoFar(job, reading)), ...next.diffs } };
      if (last !== 'await-timer') obstacle = 'Its state keeps changing.';
      mustWait = last === 'await-timer' || last === 'check-again';
    } catch (error) {
      if (!(error instanceof NodeError || error instanceof ClaimDenied)) throw error;
      obstacle = error.message;
    }
    // An earlier step may be what keeps this node unreachable or its checks failing, so that step goes first.
    if (mustWait && isUndoingSteps(job) && !job.node.postponed)
      return { step: job.node.step, postponed: true };
    if (readings >= MIN_READINGS && (await isRecoveryOverdue(job))) return giveUp(job, obstacle);
    await pause(job);
  }
}

/** A frozen worker could otherwise finish typing a change just after the node was found unchanged. A rollback may finish. */
async function fenceLostWrites(job: ChangeJob): Promise<void> {
  if (job.node.target.platform === 'linux') return;
  const { arm, apply, confirm } = await loadPhaseEntries(job);
  const lostIds = [arm, apply, confirm].flatMap((entry) => (entry && isLost(entry) ? entry.id : []));
  await fenceEntries(job.services.db, lostIds);
}

function isUndoingSteps({ change, node }: ChangeJob): boolean {
  return change.plan.steps !== undefined && node.problem !== null;
}

/** Read the timer first. If it fires between the two reads, the configuration already shows the result. */
async function readState(job: ChangeJob): Promise<Reading> {
  const { pending: timerPending, onHost } = await readTimer(job);
  const configuration = await readConfiguration(job);
  const entries = await loadPhaseEntries(job);
  const matches = (text?: string): boolean | undefined =>
    configuration === undefined ? undefined : configuration === text;
  const facts: DiagnosisFacts = {
    entries,
    hasTimer: job.procedure.timer !== undefined,
    timerPending,
    hostTimer: onHost?.state,
    pastDeadline: ((await msToDeadline(job)) ?? 1) <= 0,
    mustUndo: isUndoingSteps(job),
    asBefore: matches(job.snapshots.before),
    asApplied: matches(job.snapshots.after),
  };
  const { arm, apply } = entries;
  if (arm && isLost(arm) && timerPending)
    await settleByReading(job, arm, true, 'The timer was found running.');
  if (apply && isLost(apply) && facts.asBefore === false)
    await settleByReading(job, apply, true, 'The configuration was found changed, in whole or in part.');
  return { diagnosis: diagnose(facts), entries, configuration, onHost };
}

/** Returns undefined if the node must be read again. */
async function actOn(
  job: ChangeJob,
  { diagnosis, entries, configuration, onHost }: Reading,
  repeats: number,
): Promise<StepResult | undefined> {
  // A device may still be working on a line whose answer was lost, or be in the middle of a revert.
  const isSteady = repeats > 1 || !Object.values(entries).some(isLost);
  switch (diagnosis) {
    case 'await-timer':
      return undefined;
    case 'undo':
    case 'send-rollback':
      return rollBack(job, diagnosis);
    case 'confirmed':
      await settleLostEntries(job, ['confirm'], 'The timer was found stopped, and the change in place.');
      return { step: 'save' };
    case 'check-again':
      return checkAgain(job, entries, repeats);
    case 'unclear':
      if (repeats < MIN_READINGS) return undefined;
      return {
        step: 'needs-attention',
        note: describeUnclear(entries, onHost),
        diffs: { leftover: await diffFromBefore(job, configuration) },
      };
    default:
      if (!isSteady) return undefined;
      await settleLostEntries(job, ['rollback'], 'The node was found as it was before the change.');
      if (diagnosis === 'untouched') return { step: 'untouched' };
      return { step: 'rolled-back', problem: NOT_CONFIRMED, note: describeRestored(job, entries, onHost) };
  }
}

const NOT_CONFIRMED = 'The confirmation did not take effect.';

async function rollBack(job: ChangeJob, diagnosis: 'undo' | 'send-rollback'): Promise<StepResult> {
  if (diagnosis === 'send-rollback' && !job.procedure.rollback)
    return { step: 'needs-attention', note: 'The plan has no rollback, so nothing more was sent.' };
  if (job.node.step !== 'rollback') return { step: 'rollback', problem: NOT_CONFIRMED };
  const { timer, rollback } = job.procedure;
  const undo = diagnosis === 'undo' ? timer?.undo : undefined;
  await sendOnce(job, {
    phase: 'rollback',
    command: undo ?? [timer?.onHost?.remove, rollback].filter(Boolean).join('\n'),
    // A host runs its rollback only once, however late it is told to.
    beforeDeadline: undo !== undefined && !timer?.onHost,
  });
  return { step: 'inspect' };
}

async function checkAgain(
  job: ChangeJob,
  entries: PhaseEntries,
  repeats: number,
): Promise<StepResult | undefined> {
  const proof = await proveRollback(job);
  const finding = entries.rollback
    ? proof.finding
    : `The timer on the host ran the rollback. ${proof.finding}`;
  if (proof.shown) {
    await settleLostEntries(job, ['rollback'], 'The node was found as it was before the change.');
    return { step: 'rolled-back', problem: NOT_CONFIRMED, note: finding };
  }
  const settling =
    repeats === 1 || Date.now() < job.node.stepAt.getTime() + job.change.plan.settleSeconds * 1000;
  return settling ? undefined : { step: 'needs-attention', problem: NOT_CONFIRMED, note: finding };
}

/** Settles the entries that still have no result: the phases in `tookEffect` as done, and the others as failed. */
async function settleLostEntries(job: ChangeJob, tookEffect: string[], finding: string): Promise<void> {
  for (const [phase, entry] of Object.entries(await loadPhaseEntries(job))) {
    if (isLost(entry)) await settleByReading(job, entry, tookEffect.includes(phase), finding);
  }
}

/** An interrupted change has no "after" snapshot, so the first reading is used to show what it did. */
async function diffsSoFar(job: ChangeJob, { configuration }: Reading): Promise<ChangeJob['diffs']> {
  return { applied: job.diffs.applied ?? ((await diffFromBefore(job, configuration)) || undefined) };
}

function describeRestored(
  { procedure }: ChangeJob,
  { apply, rollback }: PhaseEntries,
  onHost?: HostTimerReading,
): string {
  const asBefore = 'The configuration is as it was before.';
  if (rollback && rollback.state !== 'failed') return `Nocturne rolled it back. ${asBefore}`;
  if (onHost)
    return onHost.state === 'gone' && apply?.state !== 'failed'
      ? `The timer on the host undid it. ${asBefore}`
      : asBefore;
  return procedure.timer && apply?.state === 'done' ? `The device's timer undid it. ${asBefore}` : asBefore;
}

function describeUnclear({ apply, rollback }: PhaseEntries, onHost?: HostTimerReading): string {
  if (onHost?.state === 'failed')
    return `The timer on the host ran the rollback, which failed. ${shorten(onHost.output, 600)}`.trim();
  if (rollback?.state === 'done')
    return 'The rollback was sent, but the configuration is not as it was before.';
  if (rollback) return describeSetback('The rollback', rollback);
  if (isLost(apply)) return 'Nobody knows how far the commands got, so no rollback was sent.';
  return 'The timer is gone, and the configuration is neither as before nor as applied. No rollback was sent.';
}

async function isRecoveryOverdue(job: ChangeJob): Promise<boolean> {
  const { problemAt, stepAt } = job.node;
  const sinceTrouble = Date.now() - (problemAt ?? stepAt).getTime();
  const settleMs = job.change.plan.settleSeconds * 1000;
  return (
    sinceTrouble > RECOVERY_TIMEOUT_MS + settleMs &&
    ((await msToDeadline(job)) ?? -Infinity) < -RECOVERY_TIMEOUT_MS
  );
}

function giveUp({ procedure }: ChangeJob, obstacle: string): StepResult {
  const outlook = procedure.timer
    ? 'Unless the change was confirmed, the timer should have undone it, but that could not be verified.'
    : 'The change may still be in place.';
  return {
    step: 'needs-attention',
    problem: 'The state of the node could not be established.',
    note: `${outlook} ${obstacle}`,
  };
}
