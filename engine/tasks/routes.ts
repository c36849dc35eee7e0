import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { findAlarm } from '../../core/estate/alarm-handling';
import { pageOf } from '../../core/store/page';
import { type Context, defineOperation } from '../gate/operation';
import { attach, MAX_ATTACHMENTS } from '../knowledge/attachments';
import {
  cancelTask,
  clearFinishedTasks,
  createTask,
  deleteTask,
  runTaskNow,
  setPaused,
  setPrivate,
  taskInput,
} from './tasks';
import { getTask, listTasks, taskDetail, taskFilter, taskSummary } from './views';

const right = 'use-assistant';

function action<Verb extends string>(
  verb: Verb,
  description: string,
  change: (context: Context, id: number) => Promise<void>,
) {
  return defineOperation({
    name: `${verb}-task`,
    description,
    route: { method: 'POST', path: `/v1/tasks/:id/${verb}` },
    right,
    input: byId,
    output: taskDetail,
    async handler(context, { id }) {
      await change(context, id);
      return getTask(context.db, context.actor, id);
    },
  });
}

export const operations = [
  defineOperation({
    name: 'create-task',
    description: 'Start a background task, once or on a schedule',
    route: { method: 'POST', path: '/v1/tasks', status: 201 },
    right,
    input: taskInput.safeExtend({
      documentIds: z
        .array(byId.shape.id)
        .max(MAX_ATTACHMENTS)
        .optional()
        .describe('Documents that its runs start with'),
      alarmIds: z.array(byId.shape.id).max(100).optional().describe('The alarms that it is about'),
      private: z.boolean().optional().describe('Hide it from colleagues'),
    }),
    output: byId,
    async handler(context, { documentIds = [], ...input }) {
      for (const alarmId of input.alarmIds ?? []) await findAlarm(context.db, context.actor, alarmId);
      const task = await createTask(context, input);
      for (const documentId of documentIds)
        await attach(context.db, context.actor, { kind: 'task', id: task.id }, documentId);
      return task;
    },
  }),
  defineOperation({
    name: 'list-tasks',
    description: "Your tasks and your colleagues', newest first",
    route: { method: 'GET', path: '/v1/tasks' },
    right,
    input: taskFilter,
    output: pageOf(taskSummary),
    handler: ({ db, actor }, filter) => listTasks(db, actor, filter),
  }),
  defineOperation({
    name: 'get-task',
    description: 'A task with its explanation, evidence and runs',
    route: { method: 'GET', path: '/v1/tasks/:id' },
    right,
    input: byId,
    output: taskDetail,
    handler: ({ db, actor }, { id }) => getTask(db, actor, id),
  }),
  defineOperation({
    name: 'delete-task',
    description: 'Cancel a task and remove it. Its runs and audit rows stay',
    route: { method: 'DELETE', path: '/v1/tasks/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => deleteTask(db, actor, id),
  }),
  defineOperation({
    name: 'clear-tasks',
    description: 'Remove your own completed, failed and cancelled tasks. Their runs and audit rows stay',
    route: { method: 'POST', path: '/v1/tasks/clear' },
    right,
    input: z.object({}),
    output: z.object({ deleted: z.int() }),
    handler: async ({ db, actor }) => ({ deleted: await clearFinishedTasks(db, actor) }),
  }),
  action('pause', 'Start no more iterations until it is resumed', ({ db, actor }, id) =>
    setPaused(db, actor, id, true),
  ),
  action('resume', 'Resume a paused task', ({ db, actor }, id) => setPaused(db, actor, id, false)),
  action('hide', 'Make a task private', ({ db, actor }, id) => setPrivate(db, actor, id, true)),
  action('share', 'Let colleagues see a task, with all its runs', ({ db, actor }, id) =>
    setPrivate(db, actor, id, false),
  ),
  action('run', 'Run one iteration now', ({ db, actor }, id) => runTaskNow(db, actor, id)),
  action('cancel', 'End a task, stopping its model call or command', ({ db, actor }, id) =>
    cancelTask(db, actor, id),
  ),
];
