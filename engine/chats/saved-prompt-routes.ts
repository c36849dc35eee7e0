import { z } from 'zod';
import { requireRightsOf } from '../../core/access/load-actor';
import { byId } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { type Context, defineOperation } from '../gate/operation';
import {
  createPrompt,
  deletePrompt,
  editPrompt,
  getPrompt,
  listPrompts,
  promptFields,
  savedPrompt,
} from './saved-prompts';

const right = 'use-assistant';

/** A quick prompt is sent as the user's own message, so a token with fewer rights may not write one. */
function requireAllRights({ db, actor }: Context): Promise<void> {
  return requireRightsOf(db, actor, { ownerId: actor.id, narrowedTo: null }, 'A quick prompt');
}

export const operations = [
  defineOperation({
    name: 'list-saved-prompts',
    description: 'Your quick prompts, oldest first',
    route: { method: 'GET', path: '/v1/saved-prompts' },
    right,
    input: pageRequest,
    output: pageOf(savedPrompt),
    handler: ({ db, actor }, page) => listPrompts(db, actor, page),
  }),
  defineOperation({
    name: 'create-saved-prompt',
    description: 'Save a quick prompt',
    route: { method: 'POST', path: '/v1/saved-prompts', status: 201 },
    right,
    input: promptFields,
    output: savedPrompt,
    async handler(context, fields) {
      await requireAllRights(context);
      return createPrompt(context, fields);
    },
  }),
  defineOperation({
    name: 'get-saved-prompt',
    description: 'One of your quick prompts',
    route: { method: 'GET', path: '/v1/saved-prompts/:id' },
    right,
    input: byId,
    output: savedPrompt,
    handler: ({ db, actor }, { id }) => getPrompt(db, actor, id),
  }),
  defineOperation({
    name: 'edit-saved-prompt',
    description: 'Change the fields that are given',
    route: { method: 'PATCH', path: '/v1/saved-prompts/:id' },
    right,
    input: promptFields.partial().extend(byId.shape),
    output: savedPrompt,
    async handler(context, { id, ...fields }) {
      await requireAllRights(context);
      return editPrompt(context, id, fields);
    },
  }),
  defineOperation({
    name: 'delete-saved-prompt',
    description: 'Delete a quick prompt',
    route: { method: 'DELETE', path: '/v1/saved-prompts/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => deletePrompt(db, actor, id),
  }),
];
