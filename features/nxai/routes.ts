import { z } from 'zod';
import { type SavedPrompt, savedPrompt } from '../../engine/chats/saved-prompts';
import type { Operation } from '../../engine/gate/operation';
import { chatOperations } from './chat';
import { operatorOperations } from './operators';
import { skillOperations } from './skills';
import { alias, callForAll, operationNamed, translation } from './translate';

export const operations: Operation[] = [
  ...chatOperations,
  ...skillOperations,
  ...operatorOperations,
  translation({
    ...operationNamed('list-saved-prompts'),
    route: { method: 'GET', path: '/v1/ai/saved-prompts' },
    input: z.object({}),
    output: z.array(savedPrompt),
    handler: (context) => callForAll<SavedPrompt>(context, 'list-saved-prompts'),
  }),
  alias('create-saved-prompt', { method: 'POST', path: '/v1/ai/saved-prompts', status: 201 }),
  alias('get-saved-prompt', { method: 'GET', path: '/v1/ai/saved-prompts/:id' }),
  alias('edit-saved-prompt', { method: 'PUT', path: '/v1/ai/saved-prompts/:id' }),
  alias('delete-saved-prompt', { method: 'DELETE', path: '/v1/ai/saved-prompts/:id' }),
];
