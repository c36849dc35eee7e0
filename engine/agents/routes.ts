import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { HttpRefusal } from '../../core/http/errors';
import { pageOf } from '../../core/store/page';
import { defineOperation } from '../gate/operation';
import { createTask, taskInput } from '../tasks/tasks';
import { agentFields, createAgent, deleteAgent, editAgent, newAgent } from './agents';
import { promoteChat, promotion, proposal, proposeTask } from './promote';
import { agentDefaults, readAgentDefaults } from './run-settings';
import { maySuggest, SUGGESTIONS_PER_MINUTE, suggestionRequest, suggestValue } from './suggest';
import { agentFilter, agentView, getAgent, listAgents } from './views';

const right = 'use-assistant';

export const operations = [
  defineOperation({
    name: 'create-agent',
    description: 'Save an agent. It is private unless shared',
    route: { method: 'POST', path: '/v1/agents', status: 201 },
    right,
    input: newAgent,
    output: agentView,
    handler: async (context, fields) =>
      getAgent(context.db, context.actor, await createAgent(context, fields)),
  }),
  defineOperation({
    name: 'list-saved-agents',
    description: 'Your agents and the shared ones; all of them for an admin',
    route: { method: 'GET', path: '/v1/agents' },
    right,
    input: agentFilter,
    output: pageOf(agentView),
    handler: ({ db, actor }, filter) => listAgents(db, actor, filter),
  }),
  defineOperation({
    name: 'get-agent-defaults',
    description: "The values that apply when an agent's field is null. Admins change them in the settings",
    route: { method: 'GET', path: '/v1/agent-defaults' },
    right,
    input: z.object({}),
    output: agentDefaults,
    handler: ({ db }) => readAgentDefaults(db),
  }),
  defineOperation({
    name: 'get-agent',
    description: 'One agent',
    route: { method: 'GET', path: '/v1/agents/:id' },
    right,
    input: byId,
    output: agentView,
    handler: ({ db, actor }, { id }) => getAgent(db, actor, id),
  }),
  defineOperation({
    name: 'edit-agent',
    description: 'Change the fields that are given. Null resets a field to its default',
    route: { method: 'PATCH', path: '/v1/agents/:id' },
    right,
    input: agentFields.partial().extend(byId.shape),
    output: agentView,
    async handler(context, { id, ...fields }) {
      await editAgent(context, id, fields);
      return getAgent(context.db, context.actor, id);
    },
  }),
  defineOperation({
    name: 'delete-agent',
    description: 'Remove an agent. Its runs stay, and a task that names it is paused when next due',
    route: { method: 'DELETE', path: '/v1/agents/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => deleteAgent(db, actor, id),
  }),
  defineOperation({
    name: 'run-agent',
    description: "Give an agent a task, once or on a schedule, with your rights. Returns the task's id",
    route: { method: 'POST', path: '/v1/agents/:id/run', status: 201 },
    right,
    input: taskInput.omit({ agentId: true }).extend(byId.shape),
    output: byId,
    handler: (context, { id, ...task }) => createTask(context, { ...task, agentId: id }),
  }),
  defineOperation({
    name: 'propose-chat-task',
    description: 'Preview the prompt of the task that promoting this chat would create',
    route: { method: 'GET', path: '/v1/chats/:id/promote' },
    right,
    input: byId.extend({ mode: promotion.shape.mode }),
    output: proposal,
    handler: ({ db, actor }, { id, mode }) => proposeTask(db, actor, id, mode),
  }),
  defineOperation({
    name: 'promote-chat',
    description:
      "Start a background task from a chat, with the proposed prompt or yours. Returns the task's id",
    route: { method: 'POST', path: '/v1/chats/:id/promote', status: 201 },
    right,
    input: promotion.extend(byId.shape),
    output: byId,
    handler: (context, { id, ...task }) => promoteChat(context, id, task),
  }),
  defineOperation({
    name: 'suggest-value',
    description: "Have the `fast` slot suggest a value for a form's empty field",
    route: { method: 'POST', path: '/v1/suggestions' },
    right,
    input: suggestionRequest,
    output: z.object({ value: z.string() }),
    remote: true,
    audited: false,
    async handler(context, request) {
      if (!(await maySuggest(context.db, context.actor.id)))
        throw new HttpRefusal(429, `At most ${SUGGESTIONS_PER_MINUTE} suggestions a minute`, {
          'Retry-After': '60',
        });
      return { value: await suggestValue(context, request) };
    },
  }),
];
