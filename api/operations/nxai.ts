import { z } from 'zod';
import { type SavedPrompt, savedPrompt } from '../../core/control/chats/saved-prompts';
import type { Operation } from '../../core/gate/operation';
import { chatOperations } from '../nxai/chat';
import { operatorOperations } from '../nxai/operators';
import { skillOperations } from '../nxai/skills';
import { alias, callForAll, operationNamed, translation } from '../nxai/translate';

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
