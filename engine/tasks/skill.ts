import { z } from 'zod';
import { hasRight } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { type CallContext, defineFunction, type Skill } from '../gate/operation';
import { createTask, deleteTask, MIN_REGISTERED_SECONDS, taskInput } from './tasks';
import { getTask, listTasks, taskFilter } from './views';

const MAX_REGISTERED_PER_USER = 25;

/** Registering needs no approval, so a model must not be able to multiply its own work. */
async function requireRoom({ db, actor }: CallContext, runId: number): Promise<void> {
  await db.serialize(`tasks of ${actor.id}`);
  const { active, nested } = await db.one<{ active: number; nested: boolean }>`
    select
      (select count(*) from tasks where owner_id = ${actor.id} and outcome is null and registered_by_run_id is not null) as active,
      exists (
        select from runs join tasks on runs.kind = 'task' and tasks.id = subject_id
        where runs.id = ${runId} and registered_by_run_id is not null) as nested`;
  if (nested) throw new Refusal('forbidden', 'A task that a model registered cannot register others');
  if (active >= MAX_REGISTERED_PER_USER) {
    throw new Refusal(
      'conflict',
      `${actor.name} already has ${active} unfinished tasks that models registered`,
    );
  }
}

const registerTask = defineFunction({
  name: 'register-ai-task',
  description: 'Start a background task, once or on a schedule.',
  input: taskInput.omit({ modelSlot: true, cron: true, intervalSeconds: true }).extend({
    intervalSeconds: taskInput.shape.intervalSeconds.unwrap().min(MIN_REGISTERED_SECONDS).optional(),
    cron: z
      .string()
      .regex(/^\S+( \S+){4}$/, 'Five fields, such as "0 2 * * *"')
      .optional(),
  }),
  right: 'use-assistant',
  effect: 'note',
  offeredTo: ['task', 'chat'],
  async handler(context, input) {
    const { runId } = requireFound(context.call, 'The run');
    await requireRoom(context, runId);
    return createTask(context, { ...input, modelSlot: 'background' }, runId);
  },
});

const taskList = defineFunction({
  name: 'ai-task-list',
  personal: true,
  description: "List the user's background tasks, newest first.",
  input: taskFilter.omit({ limit: true, mine: true }),
  right: 'use-assistant',
  effect: 'read',
  async handler({ db, actor }, filter) {
    const { items, next } = await listTasks(db, actor, {
      ...filter,
      mine: !hasRight(actor, 'administer'),
      limit: 25,
    });
    const tasks = items.map(({ id, description, state, nextRunAt, explanation }) => ({
      id,
      description,
      state,
      nextRunAt,
      explanation: explanation && shorten(explanation, 200),
    }));
    return { tasks, next };
  },
});

const removeTask = defineFunction({
  name: 'delete-ai-task',
  description: 'Stop and delete a background task.',
  input: byId,
  right: 'use-assistant',
  effect: {
    async assess({ db, actor }, { id }) {
      const { description } = await getTask(db, actor, id);
      return { effect: 'write', reason: `It deletes the task "${description}".` };
    },
  },
  offeredTo: ['task', 'chat'],
  handler: ({ db, actor }, { id }) => deleteTask(db, actor, id),
});

export const skill = {
  name: 'tasks',
  description: 'Background tasks that run later or repeat; saved specialist agents.',
  folder: __dirname,
  functions: [registerTask, taskList, removeTask],
} satisfies Skill;
