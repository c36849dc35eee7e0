import { shorten } from '../../core/common/text';
import { ClaimDenied } from '../../engine/gate/errors';
import { leaveBackup, takeSnapshot } from './effects';
import { findChangedFile } from './files/guard';
import {
  type ChangeJob,
  isLost,
  loadPhaseEntries,
  msToDeadline,
  type PhaseEntry,
  type StepResult,
} from './job';
import {
  diffFromBefore,
  isTimerPending,
  NodeError,
  pause,
  readConfiguration,
  readFromNode,
  withRetries,
} from './reading';
import type { Change, Snapshots } from './records';
import { compareWithBackup } from './restore/compare';
import { checksOf, describeFailure, readBaselines, runChecks, runsElsewhere } from './run-checks';
import { checkMayProceed } from './submission';
import { firstPhaseOf, sendOnce } from './writing';

/** The steps of a successful change. If a step throws an error about the node, recovery of that node begins. */

/** After a longer gap, as when Nocturne was down, the pre-checks are run again. */
const PREPARED_FOR_MS = 60_000;

export function prepareNode(job: ChangeJob): Promise<StepResult> {
  return withRetries(job, async () => {
    const preChecks = await runChecks(job, 'preChecks');
    const problem = describeFailure('A pre-check', preChecks) ?? (await findChangedFile(job));
    if (problem) return { step: 'untouched', preChecks, problem };
    if (await isTimerPending(job))
      return {
        step: 'untouched',
        preChecks,
        problem: "Someone else's rollback timer is running on the node.",
      };

    const snapshots: Snapshots = { outputs: await readBaselines(job), before: await readConfiguration(job) };
    await leaveBackup(job, snapshots.before);
    const outdated = await compareWithBackup(job, 'from', snapshots.before);
    if (outdated) return { step: 'untouched', preChecks, problem: outdated };
    snapshots.takenAt = await takeSnapshot(job);
    if (snapshots.before === undefined)
      snapshots.postChecks = await runChecks({ ...job, snapshots }, 'postChecks');
    return { step: firstPhaseOf(job) === 'arm' ? 'arm' : 'apply', preChecks, snapshots };
  });
}

export async function armRollbackTimer(job: ChangeJob): Promise<StepResult> {
  const { arm: command = '', needs = '' } = job.procedure.timer ?? {};
  const entry = await sendFirst(job, command);
  if (!entry) return { step: 'waiting' };
  if (entry.state === 'done') return { step: 'apply' };
  return {
    step: 'inspect',
    problem: `${describeSetback('Starting the timer', entry)} ${isLost(entry) ? '' : needs}`.trim(),
  };
}

export async function apply(job: ChangeJob): Promise<StepResult> {
  const command = [job.procedure.timer?.onHost?.beforeApply, job.procedure.apply].filter(Boolean).join('\n');
  const entry =
    firstPhaseOf(job) === 'apply'
      ? await sendFirst(job, command)
      : await sendUnderTimer(job, 'apply', command);
  if (!entry) return { step: 'waiting' };
  // Post-checks can pass on a partly applied change, so roll back unless the commands are known to have finished.
  return entry.state === 'done'
    ? { step: 'verify' }
    : { step: 'inspect', problem: describeSetback('Applying', entry) };
}

/** Returns undefined if the node may no longer be started. `advanceChange` then decides what happens to the node. */
async function sendFirst(job: ChangeJob, command: string): Promise<PhaseEntry | undefined> {
  const phase = firstPhaseOf(job);
  if (Date.now() - job.node.stepAt.getTime() > PREPARED_FOR_MS) return (await loadPhaseEntries(job))[phase];
  try {
    return await sendOnce(job, { phase, command });
  } catch (error) {
    if (error instanceof ClaimDenied) return undefined;
    throw error;
  }
}

async function sendUnderTimer(
  job: ChangeJob,
  phase: 'apply' | 'confirm',
  command: string,
): Promise<PhaseEntry> {
  const earlier = (await loadPhaseEntries(job))[phase];
  if (earlier) return earlier;
  if (!(await withRetries(job, () => isTimerPending(job))))
    throw new NodeError(`The rollback timer was no longer running when it was time to ${phase}.`);
  return sendOnce(job, { phase, command, beforeDeadline: true });
}

export async function verify(job: ChangeJob): Promise<StepResult> {
  const until = job.node.stepAt.getTime() + job.change.plan.settleSeconds * 1000;
  const found: Omit<StepResult, 'step'> = {};
  for (;;) {
    const blocker = await blockerOf(job);
    if (blocker) return { ...found, step: 'inspect', problem: blocker };
    const problem = await verifyOnce(job, found);
    if (!problem) return { ...found, step: 'confirm' };
    if (Date.now() >= until) return { ...found, step: 'inspect', problem };
    await pause(job);
  }
}

/** Adds what it reads to `found`, and returns what is wrong. */
async function verifyOnce(job: ChangeJob, found: Omit<StepResult, 'step'>): Promise<string | undefined> {
  try {
    // Take the snapshot first and only once, so that others' edits during the post-checks do not count as this change.
    if (!found.snapshots) {
      const after = await readConfiguration(job);
      found.snapshots = { ...job.snapshots, after };
      found.diffs = { applied: await diffFromBefore(job, after) };
    }
    // Checks on other nodes do not show that this one still accepts a login.
    if (checksOf(job, 'postChecks').every((check) => runsElsewhere(job, check)))
      await readFromNode(job, job.procedure.snapshot?.command ?? 'true', { fresh: true });
    found.postChecks = await runChecks(job, 'postChecks', { fresh: true });
    return (
      describeFailure('A post-check', found.postChecks) ??
      (await compareWithBackup(job, 'to', found.snapshots.after))
    );
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    return `The node could not be checked over a new connection: ${error.message}`;
  }
}

export async function confirm(job: ChangeJob): Promise<StepResult> {
  const { timer } = job.procedure;
  if (!timer) {
    const problem = await blockerOf(job);
    return problem ? { step: 'inspect', problem } : { step: 'save' };
  }
  // The reply to the confirmation proves nothing. Only the device's state shows that the change is permanent.
  await sendUnderTimer(job, 'confirm', timer.confirm);
  return { step: 'inspect' };
}

async function blockerOf(job: ChangeJob): Promise<string | undefined> {
  if (((await msToDeadline(job)) ?? 1) <= 0) return 'The deadline of the rollback timer has passed.';
  const change = await job.services.db.one<Change>`select * from changes where id = ${job.change.id}`;
  const decision = await checkMayProceed(job.services, change, 'finish');
  return decision.allowed ? undefined : decision.why;
}

export function describeSetback(what: string, entry: PhaseEntry): string {
  if (isLost(entry)) return `${what} was interrupted, and its result was lost.`;
  const lastLines = (entry.result ?? '')
    .trim()
    .split('\n')
    .slice(-5)
    .map((line) => line.trim());
  return `${what} failed: ${shorten(lastLines.filter((line) => /\w/.test(line)).join(' | '), 600)}`;
}
