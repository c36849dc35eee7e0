import { byId, id, unlisted } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { deleteTask } from '../../engine/tasks/tasks';
import { describeAction, scheduleActionOf } from './actions';
import {
  createSchedule,
  getSchedule,
  listSchedules,
  modifySchedule,
  planChanges,
  planSchedule,
  scheduleChanges,
  scheduleInput,
  scheduleView,
} from './schedules';

const right = 'use-assistant';
const PREVIEW_LENGTH = 200;

const create = defineFunction({
  name: 'create-schedule',
  description: 'Schedule a prompt, an agent, a library script or one function call, once or by cron.',
  input: scheduleInput,
  output: scheduleView,
  right,
  route: { method: 'POST', path: '/v1/schedules', status: 201 },
  effect: {
    async assess(context, input) {
      const work = describeAction(scheduleActionOf(await planSchedule(context, input)));
      const when = [input.when, input.timezone].join(' ').trim();
      return {
        effect: 'write',
        reason: `It schedules "${work}" for ${when}. Changes that this makes will each need approval then.`,
      };
    },
  },
  handler: createSchedule,
});

const list = defineFunction({
  name: 'list-schedules',
  personal: true,
  description: "List the user's schedules and repeating tasks, newest first, with long texts cut.",
  input: pageRequest.extend({
    limit: pageRequest.shape.limit.unwrap().default(25),
    agentId: unlisted(id.optional().describe('Only those that run this agent')),
  }),
  output: pageOf(scheduleView),
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/schedules' },
  async handler({ db, actor }, page) {
    const { items, next } = await listSchedules(db, actor, page);
    const previews = items.map(({ action, explanation, ...schedule }) => ({
      ...schedule,
      explanation: explanation && shorten(explanation, PREVIEW_LENGTH),
      action: {
        ...action,
        prompt: action.prompt && shorten(action.prompt, PREVIEW_LENGTH),
        input: undefined,
      },
    }));
    return { items: previews, next };
  },
});

const get = defineFunction({
  name: 'get-schedule',
  personal: true,
  description: 'Read one schedule in full, with its latest result.',
  input: byId,
  output: scheduleView,
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/schedules/:id' },
  handler: ({ db, actor }, { id }) => getSchedule(db, actor, id),
});

const modify = defineFunction({
  name: 'modify-schedule',
  personal: true,
  description: 'Change, pause or resume a schedule. What is left out is kept.',
  input: scheduleChanges,
  output: scheduleView,
  right,
  route: { method: 'PATCH', path: '/v1/schedules/:id' },
  effect: {
    async assess(context, changes) {
      const before = await getSchedule(context.db, context.actor, changes.id);
      await planChanges(context, before, changes);
      return { effect: 'write', reason: `It changes the schedule "${before.description}".` };
    },
  },
  handler: modifySchedule,
});

const remove = defineFunction({
  name: 'delete-schedule',
  description: 'Delete a schedule, stopping it if it is running.',
  input: byId,
  right,
  route: { method: 'DELETE', path: '/v1/schedules/:id' },
  effect: {
    async assess({ db, actor }, { id }) {
      const { description } = await getSchedule(db, actor, id);
      return { effect: 'write', reason: `It deletes the schedule "${description}".` };
    },
  },
  handler: ({ db, actor }, { id }) => deleteTask(db, actor, id),
});

export const skill = {
  name: 'scheduler',
  description: 'Schedule maintenance, discovery, scripts and agents, once or by cron.',
  folder: __dirname,
  functions: [create, list, get, modify, remove],
} satisfies Skill;
