import { pluralize, shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { count } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';
import { json, sql } from '../../core/store/sql';
import type { Ending } from '../../temporal/names';
import { loadAgent, mayRunAgent } from '../agents/agents';
import type { Trigger } from '../agents/history';
import { agentRunSettings } from '../agents/run-settings';
import type { Services } from '../gate/operation';
import type { Subject } from '../loop/briefing';
import { labelledExplanation } from '../loop/evidence';
import { isHeld } from '../loop/held';
import { dataSection } from '../loop/prompts';
import { createRun, loadRun, type Run } from '../loop/runs';
import { notifyOfOutcome } from '../operators/notify';
import { analysisRunSettings, latestVersion, scriptPrompt } from './run-settings';
import { isRecurring, nextOccurrence } from './schedule';
import { MIN_REGISTERED_SECONDS, type Task, updateTask } from './tasks';
import { reportOnWrites } from './writes';

const maxIterations = defineSetting({
  name: 'AI.MaxTaskIterations',
  description: 'How many times a task may ask to be run again. Tasks on a fixed schedule have no limit',
  schema: count(),
  default: 1000,
});

/**
 * Applies to a task that chooses its own delays. A task on a fixed schedule never ends because of failures.
 */
const MAX_CONSECUTIVE_FAILURES = 3;

type TaskServices = Pick<Services, 'db' | 'features'>;

export type TaskStep = { kind: 'run'; runId: number } | { kind: 'wait'; waitMs: number } | Ending;

/** Records the result of the current iteration if it has ended. If it has not, this returns the id of its run. */
export function recordTaskIteration(
  { db, features }: TaskServices,
  taskId: number,
): Promise<number | undefined> {
  return db.transaction(async (tx) => {
    const task = await lockTask(tx, taskId);
    if (!task?.currentRunId) return undefined;
    const run = await loadRun(tx, task.currentRunId);
    if (!run.endedAt) return run.id;
    await settleIteration({ db: tx, features }, task, run);
    return undefined;
  });
}

/** Begins the next iteration if it is due. An iteration that ended while no workflow ran is recorded first. */
export function advanceTask({ db, features }: TaskServices, taskId: number): Promise<TaskStep> {
  return db.transaction(async (tx) => {
    const task = await lockTask(tx, taskId);
    if (!task) return { kind: 'end', outcome: 'deleted' };

    if (task.currentRunId) {
      const runId = await recordTaskIteration({ db: tx, features }, taskId);
      return runId ? { kind: 'run', runId } : advanceTask({ db: tx, features }, taskId);
    }
    if (!task.runRequested) {
      if (task.paused || !task.dueAt) return endingOf(tx, task);
      const waitMs = task.dueAt.getTime() - Date.now();
      if (waitMs > 0) return { kind: 'wait', waitMs };
    }
    if (await tx.first`select where ${isHeld('task', sql`${taskId}`)}`)
      return { kind: 'end', outcome: 'held' };
    if (task.agentId && !(await mayRunAgent(tx, task, task.agentId))) return pauseWithoutAgent(tx, task);
    return { kind: 'run', runId: await beginIteration(tx, task) };
  });
}

function lockTask(tx: Db, taskId: number): Promise<Task | undefined> {
  return tx.first<Task>`select * from tasks where id = ${taskId} for no key update`;
}

/** A failed task has the code of its last run. If that run did not fail, its change did, or it asked for too many iterations. */
async function endingOf(tx: Db, { id, outcome }: Task): Promise<Ending> {
  if (outcome !== 'failed') return { kind: 'end', outcome: outcome ?? 'paused' };
  const [failure] = await tx.column<string | null>`
    select coalesce(failure, case when report->'nextRunSeconds' is null then 'call-failed' end) from runs where kind = 'task' and subject_id = ${id} and parent_id is null and not dry_run
    order by id desc limit 1`;
  return { kind: 'end', outcome, failure: failure ?? 'iteration-limit' };
}

/** Pauses the task, because running without its agent would drop the instructions and limits that its owner chose. */
async function pauseWithoutAgent(tx: Db, task: Task): Promise<Ending> {
  const explanation = `Agent ${task.agentId} is disabled, deleted or no longer open to this task's owner.`;
  await updateTask(tx, task.id, { paused: task.outcome === null, runRequested: false, explanation });
  await postMessage(tx, {
    type: 'alert',
    title: `Task cannot run: ${task.description}`,
    body: explanation,
    to: { principalIds: [task.ownerId] },
    link: `/tasks/${task.id}`,
  });
  return { kind: 'end', outcome: 'paused' };
}

function triggerOf({ runRequested, iteration, trigger }: Task): Trigger {
  if (runRequested) return 'user';
  return iteration === 0 ? trigger : 'scheduled';
}

export async function beginIteration(tx: Db, task: Task): Promise<number> {
  const iteration = task.iteration + 1;
  const script = task.script && (await latestVersion(tx, task.script));
  const runId = await createRun(tx, {
    kind: 'task',
    subjectId: task.id,
    iteration,
    userId: task.ownerId,
    narrowedTo: task.narrowedTo,
    tokenId: task.tokenId,
    model: { slot: task.modelSlot },
    prompt: script ? scriptPrompt(script) : promptFor(task, iteration),
    script,
    about: subjectOf(task),
    suspect: task.suspect,
    ...(task.agentId && (await agentRunSettings(tx, await loadAgent(tx, task.agentId), task.modelSlot))),
    ...(task.analysisId && (await analysisRunSettings(tx, task.analysisId))),
  });
  await tx.run`update runs set trigger = ${triggerOf(task)}, alarm_ids = ${task.alarmIds} where id = ${runId}`;
  await updateTask(tx, task.id, { iteration, currentRunId: runId, runRequested: false, outcome: null });
  return runId;
}

/** A script needs no briefing, and the follow-up of a proposal starts with the approved call. */
function subjectOf({ script, approvalId, alarmIds, prompt }: Task): Subject | undefined {
  if (script || approvalId) return undefined;
  return alarmIds.length > 0 ? { alarmIds } : { text: prompt };
}

function promptFor(task: Task, iteration: number): string {
  return [
    task.prompt,
    `[Nocturne] It is ${new Date().toISOString()}. This is iteration ${iteration}.`,
    isRecurring(task) && 'The task repeats on a fixed schedule, so nextRunSeconds has no effect.',
    task.memento !== null && dataSection('Your memento', task.memento),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function settleIteration({ db: tx, features }: TaskServices, task: Task, run: Run): Promise<void> {
  const consecutiveFailures = run.state === 'failed' ? task.consecutiveFailures + 1 : 0;
  const next = await nextTaskState(tx, { ...task, consecutiveFailures }, run);
  const writes = await reportOnWrites(tx, task, run);
  if (writes) next.explanation = `${writes.text}\n\n${next.explanation ?? run.explanation ?? ''}`;
  if (writes?.failed && next.outcome === 'completed') next.outcome = 'failed';
  const memento = run.report?.memento === undefined ? undefined : json(run.report.memento);
  await updateTask(tx, task.id, {
    currentRunId: null,
    explanation: run.explanation,
    consecutiveFailures,
    memento,
    ...next,
  });

  for (const feature of features) await feature.onTaskRunEnded?.(tx, task, run.id);
  // The result of an analysis is reported on its incident.
  if (task.analysisId) return;
  if (task.approvalId) await notifyOfOutcome(tx, task.approvalId, run);
  // A person's own task is no news for the channels. Work on an alarm or an approved fix is.
  const isPrivate = task.trigger !== 'alert' && !task.approvalId && !writes?.failed;
  const wasAskedFor = task.trigger === 'user' && isPrivate && !task.script;
  if ((task.trigger === 'alert' || wasAskedFor) && next.outcome === 'completed') {
    await postMessage(tx, {
      type: 'informational',
      private: isPrivate,
      title: wasAskedFor ? shorten(`Task completed: ${task.description}`, 255) : task.description,
      body: labelledExplanation(run),
      to: { principalIds: [task.ownerId] },
      link: `/runs/${run.id}`,
    });
  }
  // A change announces its own end, so the task that only carries it adds nothing.
  if (writes?.failed && task.script && run.state === 'completed') return;
  if (consecutiveFailures === 1 || next.outcome === 'failed') {
    await postMessage(tx, {
      type: 'alert',
      title: shorten(
        `${writes?.heading ?? (next.outcome ? 'Task failed' : 'An iteration failed')}: ${task.description}`,
        255,
      ),
      body: next.explanation ?? run.explanation ?? '',
      to: { principalIds: [task.ownerId] },
      private: isPrivate,
      link: `/runs/${run.id}`,
    });
  }
}

/** A person ran a task by hand before the single time that it is set for. That time stays. */
function isAheadOfSchedule({ trigger, chosenDelaySeconds, dueAt }: Task, run: Run): boolean {
  const isExtra = trigger === 'scheduled' && run.trigger !== 'scheduled' && chosenDelaySeconds === null;
  return isExtra && dueAt !== null && dueAt > run.createdAt;
}

/** When the task runs next, or how it ends. */
async function nextTaskState(tx: Db, task: Task, run: Run): Promise<Partial<Task>> {
  const now = new Date();
  const shortest = task.registeredByRunId === null && task.trigger !== 'alert' ? 1 : MIN_REGISTERED_SECONDS;
  const after = (seconds: number): Date => new Date(now.getTime() + Math.max(seconds, shortest) * 1000);
  const end = (outcome: Task['outcome']): Partial<Task> => ({ outcome, dueAt: null, paused: false });

  if (isRecurring(task)) {
    // Without a due time, the task had been cancelled, and this was a single manual run.
    if (!task.dueAt) return end('cancelled');
    return {
      dueAt: nextOccurrence(task, task.dueAt, now),
      paused: task.paused || run.failure === 'no-rights',
    };
  }
  if (isAheadOfSchedule(task, run)) return {};
  if (run.state === 'cancelled') return end('cancelled');
  if (run.state === 'failed') {
    const { chosenDelaySeconds, consecutiveFailures } = task;
    const givesUp = chosenDelaySeconds === null || consecutiveFailures >= MAX_CONSECUTIVE_FAILURES;
    return givesUp ? end('failed') : { dueAt: after(chosenDelaySeconds) };
  }

  // An analysis may not schedule itself again, because that would bypass its hourly limit.
  const delay = task.analysisId ? undefined : run.report?.nextRunSeconds;
  if (delay === undefined) return { ...end('completed'), chosenDelaySeconds: null };
  const limit = await readSetting(tx, maxIterations);
  if (task.iteration < limit) return { dueAt: after(delay), chosenDelaySeconds: delay };
  const explanation = `Still not done after ${pluralize(limit, 'iteration')} (${maxIterations.name}). The last one said: ${run.explanation}`;
  return { ...end('failed'), explanation };
}
