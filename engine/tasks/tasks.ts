import { z } from 'zod';
import type { Actor, RightsLimit } from '../../core/access/actor';
import { requireRightsOf } from '../../core/access/load-actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { assignments, json } from '../../core/store/sql';
import { usableAgent } from '../agents/agents';
import type { Trigger } from '../agents/history';
import type { Context } from '../gate/operation';
import { loadRun, type RunScript } from '../loop/runs';
import { taskOwnedBy, taskVisibleTo } from '../loop/sharing';
import { notifyOfOutcome } from '../operators/notify';
import { SLOTS, type Slot } from '../providers/types';
import { cancelRunsOf } from '../runs/stop';
import { checkSchedule, isRecurring, nextOccurrence, type Schedule } from './schedule';

/**
 * The shortest interval for a task that a model registered, whether it is fixed or chosen by each iteration.
 */
export const MIN_REGISTERED_SECONDS = 60;

export interface Task extends Schedule {
  id: number;
  ownerId: number;
  narrowedTo: RightsLimit;
  tokenId: number | null;
  description: string;
  prompt: string;
  modelSlot: Slot;
  script: RunScript | null;
  agentId: number | null;
  trigger: Trigger;
  suspect: string | null;
  registeredByRunId: number | null;
  approvalId: number | null;
  analysisId: number | null;
  alarmIds: number[];
  private: boolean;
  outcome: 'completed' | 'failed' | 'cancelled' | null;
  paused: boolean;
  dueAt: Date | null;
  setFor: Date | null;
  runRequested: boolean;
  currentRunId: number | null;
  iteration: number;
  chosenDelaySeconds: number | null;
  consecutiveFailures: number;
  memento: unknown;
  explanation: string | null;
}

export const taskInput = z.object({
  prompt: z
    .string()
    .trim()
    .min(1)
    .max(200_000)
    .describe('What to do. It must make sense with no other context'),
  description: z.string().trim().max(255).optional().describe('A short title'),
  startAt: z.iso
    .datetime({ offset: true })
    .optional()
    .describe('When to begin; at once, or by cron, when left out'),
  intervalSeconds: z
    .int()
    .min(1)
    .max(366 * 86_400)
    .optional()
    .describe('Repeat at this interval'),
  cron: z.string().trim().max(255).optional().describe('Repeat on this schedule, such as "0 2 * * *"'),
  timezone: z.string().max(64).default('UTC').describe('For cron'),
  modelSlot: z.enum(SLOTS).default('background'),
  agentId: id.optional().describe('The agent that does it'),
});

export async function createTask(
  { db, actor, redact }: Pick<Context, 'db' | 'actor' | 'redact'>,
  input: z.output<typeof taskInput> &
    Partial<Pick<Task, 'script' | 'trigger' | 'suspect' | 'alarmIds' | 'private'>>,
  registeredByRunId?: number,
): Promise<{ id: number }> {
  const schedule = {
    intervalSeconds: input.intervalSeconds ?? null,
    cron: input.cron ?? null,
    timezone: input.timezone,
  };
  checkSchedule(schedule);
  if (input.agentId) await usableAgent(db, actor, input.agentId);
  const trigger = input.trigger ?? (input.startAt || isRecurring(schedule) ? 'scheduled' : 'user');
  const start = input.startAt ? new Date(input.startAt) : new Date();
  const dueAt =
    schedule.cron === null ? start : nextOccurrence(schedule, start, new Date(Math.max(+start, Date.now())));

  const prompt = await redact(input.prompt);
  const description = input.description
    ? await redact(input.description)
    : shorten(prompt.split('\n', 1).join(), 80);
  // A task that a run registers may quote that run, so it is hidden from all who cannot see the run.
  const origin = await db.first<{ private: boolean; rightsUsed: string[] }>`
    select coalesce(tasks.private, true) as private, coalesce(rights_used, '{}') as rights_used
    from runs left join tasks on runs.kind = 'task' and tasks.id = subject_id where runs.id = ${registeredByRunId}`;
  const isPrivate = input.private === true || origin?.private === true;
  const task = await db.one<{ id: number }>`
    insert into tasks (owner_id, description, prompt, model_slot, interval_seconds, cron, timezone, due_at,
      script, registered_by_run_id, agent_id, trigger, suspect, narrowed_to, token_id, alarm_ids, private, rights_used)
    values (${actor.id}, ${description}, ${prompt}, ${input.modelSlot}, ${schedule.intervalSeconds}, ${schedule.cron},
      ${schedule.timezone}, ${dueAt}, ${json(input.script)}, ${registeredByRunId}, ${input.agentId}, ${trigger},
      coalesce(${input.suspect}, (select suspect from runs where id = ${registeredByRunId})), ${actor.narrowedTo},
      ${actor.tokenId}, ${input.alarmIds ?? []}, ${isPrivate}, ${origin?.rightsUsed ?? []})
    returning id`;
  await wake(db, 'task', task.id);
  return task;
}

/** Only its owner and admins can change a task. */
export async function lockOwnTask(tx: Db, actor: Actor, taskId: number): Promise<Task> {
  const task =
    await tx.first<Task>`select * from tasks where id = ${taskId} and ${taskOwnedBy(actor)} for no key update`;
  if (!task && (await tx.first`select from tasks where id = ${taskId} and ${taskVisibleTo(actor)}`))
    throw new Refusal('forbidden', `Only its owner or an admin can change task ${taskId}`);
  return requireFound(task, `Task ${taskId}`);
}

/** Use this for actions that start a task's runs or influence what they do. */
export async function lockTaskToControl(tx: Db, actor: Actor, taskId: number): Promise<Task> {
  const task = await lockOwnTask(tx, actor, taskId);
  await requireRightsOf(tx, actor, task, `Task ${taskId}`);
  return task;
}

export async function updateTask(tx: Db, taskId: number, changes: Partial<Omit<Task, 'id'>>): Promise<void> {
  const script = changes.script && json(changes.script);
  await tx.run`update tasks set ${assignments({ ...changes, script })} where id = ${taskId}`;
}

function requireUnfinished(task: Task): void {
  if (task.outcome) throw new Refusal('conflict', `Task ${task.id} is already ${task.outcome}`);
}

/**
 * A held task shows as paused, so resuming or running it also releases it. A task without a token gets the
 * actor's.
 */
export async function releaseFromHold(tx: Db, actor: Actor, taskId: number): Promise<void> {
  await tx.run`
    with lifted as (update holds set released = true where task_id = ${taskId} and not released returning task_id)
    update tasks set token_id = coalesce(token_id, ${actor.tokenId}) where id in (select task_id from lifted)`;
}

/** An iteration that is under way finishes; no other starts until the task is resumed. */
export async function setPaused(tx: Db, actor: Actor, taskId: number, paused: boolean): Promise<void> {
  requireUnfinished(await (paused ? lockOwnTask : lockTaskToControl)(tx, actor, taskId));
  await updateTask(tx, taskId, { paused });
  if (!paused) await releaseFromHold(tx, actor, taskId);
  await wake(tx, 'task', taskId);
}

export async function setPrivate(tx: Db, actor: Actor, taskId: number, isPrivate: boolean): Promise<void> {
  await lockTaskToControl(tx, actor, taskId);
  await updateTask(tx, taskId, { private: isPrivate });
}

/** One iteration now, also for a task that is paused or has ended. Its schedule stays as it is. */
export async function runTaskNow(tx: Db, actor: Actor, taskId: number): Promise<void> {
  const task = await lockTaskToControl(tx, actor, taskId);
  if (task.currentRunId) throw new Refusal('conflict', `Task ${taskId} is already running`);
  await updateTask(tx, taskId, { runRequested: true });
  await releaseFromHold(tx, actor, taskId);
  await wake(tx, 'task', taskId);
}

export async function cancelTask(tx: Db, actor: Actor, taskId: number): Promise<void> {
  const task = await lockOwnTask(tx, actor, taskId);
  if (!task.currentRunId && !task.runRequested) requireUnfinished(task);
  const explanation = `Cancelled by ${actor.name}.`;
  await updateTask(tx, taskId, {
    outcome: 'cancelled',
    dueAt: null,
    runRequested: false,
    currentRunId: null,
    explanation,
  });
  await stopWork(tx, task, explanation);
}

async function stopWork(tx: Db, task: Task, explanation: string): Promise<void> {
  await cancelRunsOf(tx, 'task', task.id, explanation);
  if (task.approvalId && task.currentRunId)
    await notifyOfOutcome(tx, task.approvalId, await loadRun(tx, task.currentRunId));
  if (!task.outcome) await wake(tx, 'task', task.id);
}

/** Its runs and audit rows stay until their own retention ends. */
export async function deleteTask(tx: Db, actor: Actor, taskId: number): Promise<void> {
  const task = await lockOwnTask(tx, actor, taskId);
  await tx.run`delete from tasks where id = ${taskId}`;
  await stopWork(tx, task, `Its task was deleted by ${actor.name}.`);
}

/** Deletes the actor's finished tasks, and returns how many. Even an admin clears only their own tasks. */
export function clearFinishedTasks(tx: Db, actor: Actor): Promise<number> {
  return tx.run`delete from tasks where owner_id = ${actor.id} and outcome is not null and not run_requested`;
}
