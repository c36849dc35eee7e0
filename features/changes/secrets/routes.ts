import { z } from 'zod';
import { pageOf, pageRequest } from '../../../core/store/page';
import { defineFunction, defineOperation } from '../../../engine/gate/operation';
import { deleteSecret, listSecrets, saveSecret, secretFields, secretName, secretSummary } from './store';

export const listSecretsFunction = defineFunction({
  name: 'list-secrets',
  description: 'The names of the stored secrets that your plans may use.',
  input: pageRequest,
  output: pageOf(secretSummary),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  route: { method: 'GET', path: '/v1/secrets' },
  handler: ({ db, actor }, page) => listSecrets(db, actor, page),
});

export const secretOperations = [
  defineOperation({
    name: 'set-secret',
    description:
      'Store a value that plans can refer to, or say who may use it. The value is never shown again',
    route: { method: 'PUT', path: '/v1/secrets/:name' },
    right: 'administer',
    input: secretFields,
    output: z.void(),
    handler: saveSecret,
  }),
  defineOperation({
    name: 'delete-secret',
    description: 'Delete a stored secret',
    route: { method: 'DELETE', path: '/v1/secrets/:name' },
    right: 'administer',
    input: z.object({ name: secretName }),
    output: z.void(),
    handler: ({ db }, { name }) => deleteSecret(db, name),
  }),
];
