import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { timezoneName } from '../../core/common/cron';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { newestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import type { CallContext, Context } from '../../engine/gate/operation';
import { taskOwnedBy } from '../../engine/loop/sharing';
import {
  createTask,
  lockTaskToControl,
  setPaused,
  type Task,
  taskInput,
  updateTask,
} from '../../engine/tasks/tasks';
import { selectTasks, taskSummary } from '../../engine/tasks/views';
import { action, describeAction, scheduleActionOf, type Work, workFor } from './actions';
import { isCron, parseWhen } from './when';

export const scheduleInput = action.extend({
  when: z
    .union([z.string().max(255), z.int()])
    .describe('Cron ("0 2 * * *"), an ISO time, Unix seconds or a delay ("+30m")'),
  timezone: timezoneName
    .optional()
    .describe('IANA name. Needed for cron, and for an ISO time without an offset'),
  description: taskInput.shape.description,
});
type ScheduleInput = z.output<typeof scheduleInput>;

export const scheduleChanges = scheduleInput.partial().extend({ id, paused: z.boolean().optional() });
type ScheduleChanges = z.output<typeof scheduleChanges>;

export const scheduleView = taskSummary
  .pick({
    id: true,
    description: true,
    owner: true,
    state: true,
    explanation: true,
    nextRunAt: true,
    timezone: true,
    paused: true,
  })
  .extend({
    when: z.string().nullable().describe('Cron or an ISO time. Null for a task that repeats at an interval'),
    intervalSeconds: taskSummary.shape.intervalSeconds,
    action,
  });
export type ScheduleView = z.output<typeof scheduleView>;

type Row = z.output<typeof taskSummary> & Work & Pick<Task, 'setFor'>;

/** A schedule is a task that repeats, or that was set for a time. */
async function selectSchedules(db: Db, actor: Actor, condition: Sql): Promise<ScheduleView[]> {
  const rows = await selectTasks<Row>(
    db,
    actor,
    sql`num_nonnulls(cron, interval_seconds, set_for) > 0 and ${taskOwnedBy(actor)} and ${condition}`,
    sql`, set_for, prompt, tasks.script`,
  );
  return rows.map((row) =>
    scheduleView.parse({
      ...row,
      when: row.cron ?? row.setFor?.toISOString() ?? null,
      action: scheduleActionOf(row),
    }),
  );
}

export async function listSchedules(
  db: Db,
  actor: Actor,
  { agentId, ...page }: PageRequest & { agentId?: number },
): Promise<Page<ScheduleView>> {
  const ofAgent = allOf(agentId && sql`tasks.agent_id = ${agentId}`);
  return toPage(await selectSchedules(db, actor, sql`${ofAgent} ${newestFirst(sql`tasks.id`, page)}`), page);
}

export async function getSchedule(db: Db, actor: Actor, scheduleId: number): Promise<ScheduleView> {
  const [schedule] = await selectSchedules(db, actor, sql`tasks.id = ${scheduleId}`);
  return requireFound(schedule, `Schedule ${scheduleId}`);
}

function timingFor(when: ScheduleInput['when'], timezone: string | undefined): Partial<Task> {
  const { cron, dueAt } = parseWhen(when, timezone);
  return { cron, dueAt, setFor: cron === null ? dueAt : null, intervalSeconds: null, timezone };
}

export async function planSchedule(context: Context, input: ScheduleInput): Promise<Work & Partial<Task>> {
  return { ...timingFor(input.when, input.timezone), ...(await workFor(context, input)) };
}

export async function createSchedule(context: CallContext, input: ScheduleInput): Promise<ScheduleView> {
  const { db, actor, call } = context;
  const plan = await planSchedule(context, input);
  const description = input.description || describeAction(scheduleActionOf(plan));
  const fields = taskInput.parse({ prompt: plan.prompt, description });
  const task = await createTask(context, { ...fields, trigger: 'scheduled' }, call?.runId);
  await updateTask(db, task.id, plan);
  return getSchedule(db, actor, task.id);
}

/** The fields of the task that would change. Whatever is left out is kept. */
export async function planChanges(
  context: Context,
  before: ScheduleView,
  changes: ScheduleChanges,
): Promise<Partial<Task>> {
  const { when, timezone, description } = changes;
  const { input, ...doer } = action.parse(changes);
  const wanted = Object.keys(doer).length > 0 ? changes : input && { ...before.action, input };
  const work = wanted && (await workFor(context, wanted));
  const title = description ? await context.redact(description) : before.description;
  // A generated title must not keep describing the old action.
  const follows = work && title === describeAction(before.action);
  return {
    description: follows ? describeAction(scheduleActionOf(work)) : title,
    ...work,
    ...retimed(before, when, timezone),
  };
}

function retimed(
  before: ScheduleView,
  when: ScheduleChanges['when'],
  timezone: string | undefined,
): Partial<Task> {
  if (when === undefined && timezone === undefined) return {};
  // Only a cron schedule is sure to have a time zone that the user gave. Any other may just have the default.
  const cron = before.when !== null && isCron(before.when) ? before.when : undefined;
  const wanted = when ?? cron;
  if (wanted === undefined) throw new Refusal('invalid', 'when: Give it again with the new time zone');
  return { ...timingFor(wanted, timezone ?? (cron && before.timezone)), outcome: null };
}

export async function modifySchedule(context: Context, changes: ScheduleChanges): Promise<ScheduleView> {
  const { db, actor } = context;
  const task = await lockTaskToControl(db, actor, changes.id);
  const plan = await planChanges(context, await getSchedule(db, actor, task.id), changes);
  // Otherwise the end of the current iteration would be mistaken for the end of the single run.
  if (task.currentRunId && plan.setFor)
    throw new Refusal(
      'conflict',
      `Schedule ${task.id} is running. Set it for a single time when that has ended`,
    );
  await updateTask(db, task.id, plan);
  if (changes.paused !== undefined) await setPaused(db, actor, task.id, changes.paused);
  await wake(db, 'task', task.id);
  return getSchedule(db, actor, task.id);
}
