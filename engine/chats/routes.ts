import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { byId, id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { pageOf, pageRequest } from '../../core/store/page';
import { readSetting } from '../../core/store/settings';
import { defineOperation } from '../gate/operation';
import { configurationMode, getConfigurationMode, setConfigurationMode } from '../gate/permissions';
import { assistantName } from '../loop/prompts';
import {
  chatChoices,
  clearChat,
  createChat,
  deleteChat,
  editChat,
  newChat,
  resetCounter,
  stopChat,
} from './chats';
import { mode, modes } from './modes';
import { chatMessage, sendMessage } from './turns';
import { chatFilter, chatSummary, chatTurn, getChat, listChats, listTurns } from './views';

const right = 'use-assistant';

function action<Verb extends string>(
  verb: Verb,
  description: string,
  change: (tx: Db, actor: Actor, chatId: number) => Promise<unknown>,
) {
  return defineOperation({
    name: `${verb}-chat`,
    description,
    route: { method: 'POST', path: `/v1/chats/:id/${verb}` },
    right,
    input: byId,
    output: z.void(),
    handler: async ({ db, actor }, input) => void (await change(db, actor, input.id)),
  });
}

export const operations = [
  defineOperation({
    name: 'get-assistant',
    description: "The assistant's name, and what a chat can choose from",
    route: { method: 'GET', path: '/v1/assistant' },
    right,
    input: z.object({}),
    output: z.object({
      name: z.string(),
      modes: z.array(mode),
      providers: z.array(z.string()),
      configurationMode,
    }),
    handler: async ({ db, actor, models }) => ({
      name: await readSetting(db, assistantName),
      modes: await readSetting(db, modes),
      providers: models.providers().map(({ name }) => name),
      configurationMode: await getConfigurationMode(db, actor.id),
    }),
  }),
  defineOperation({
    name: 'set-configuration-mode',
    description: 'Let your Go Nuts chats make changes without approval for this many minutes. 0 turns it off',
    route: { method: 'PUT', path: '/v1/configuration-mode' },
    right: 'go-nuts',
    input: z.object({ minutes: z.int().min(0).max(240) }),
    output: configurationMode,
    async handler({ db, actor }, { minutes }) {
      await setConfigurationMode(db, actor.id, minutes);
      return getConfigurationMode(db, actor.id);
    },
  }),
  defineOperation({
    name: 'create-chat',
    description: 'Start a chat, optionally continuing from a finished run',
    route: { method: 'POST', path: '/v1/chats', status: 201 },
    right,
    input: newChat,
    output: chatSummary,
    handler: async (context, input) => getChat(context.db, context.actor, await createChat(context, input)),
  }),
  defineOperation({
    name: 'list-chats',
    description: 'Your chats, newest first',
    route: { method: 'GET', path: '/v1/chats' },
    right,
    input: chatFilter,
    output: pageOf(chatSummary),
    handler: ({ db, actor }, filter) => listChats(db, actor, filter),
  }),
  defineOperation({
    name: 'get-chat',
    description: 'A chat with its token counter',
    route: { method: 'GET', path: '/v1/chats/:id' },
    right,
    input: byId,
    output: chatSummary,
    handler: ({ db, actor }, input) => getChat(db, actor, input.id),
  }),
  defineOperation({
    name: 'edit-chat',
    description:
      'Change the title, mode, permission, provider or context of a chat. It applies from the next message',
    route: { method: 'PATCH', path: '/v1/chats/:id' },
    right,
    input: chatChoices.extend(byId.shape),
    output: chatSummary,
    async handler(context, { id: chatId, ...choices }) {
      await editChat(context, chatId, choices);
      return getChat(context.db, context.actor, chatId);
    },
  }),
  defineOperation({
    name: 'delete-chat',
    description: 'Stop a chat and delete its history',
    route: { method: 'DELETE', path: '/v1/chats/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, input) => deleteChat(db, actor, input.id),
  }),
  defineOperation({
    name: 'send-message',
    description: 'Start a turn. Follow it at /v1/runs/{runId}/events',
    route: { method: 'POST', path: '/v1/chats/:id/messages', status: 202 },
    right,
    input: byId.extend({
      message: chatMessage,
      terminal: id.optional().describe('The terminal in focus. The model is given the end of its screen'),
      objectId: id.optional().describe('The object whose page is open. The model is told of it'),
    }),
    output: z.object({ runId: id }),
    // What the turn does is audited call by call.
    audited: false,
    handler: async (context, { id: chatId, message, ...screen }) => ({
      runId: await sendMessage(context, chatId, message, screen),
    }),
  }),
  defineOperation({
    name: 'list-turns',
    description: "A chat's turns with their steps, newest first",
    route: { method: 'GET', path: '/v1/chats/:id/turns' },
    right,
    input: pageRequest.extend(byId.shape),
    output: pageOf(chatTurn),
    handler: ({ db, actor }, { id: chatId, ...page }) => listTurns(db, actor, chatId, page),
  }),
  action('stop', 'Stop the turn that is under way', stopChat),
  action('clear', 'Clear the history and loaded skills of a chat', clearChat),
  action('reset-counter', 'Set the token counter of a chat to zero', resetCounter),
];
