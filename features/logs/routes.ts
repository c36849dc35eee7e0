import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { listenerRow, listListeners } from './listeners';
import {
  deleteTrapCredential,
  listTrapCredentials,
  newTrapCredential,
  saveTrapCredential,
  trapCredentialRow,
} from './trap-credentials';

export const operations = [
  defineOperation({
    name: 'list-log-listeners',
    description: 'Which process listens for syslog and traps on each machine, and what it has dropped',
    route: { method: 'GET', path: '/v1/log-listeners' },
    right: 'administer',
    input: z.object({}),
    output: pageOf(listenerRow),
    handler: async ({ db }) => ({ items: await listListeners(db), next: null }),
  }),
  defineOperation({
    name: 'list-trap-credentials',
    description: "The communities and users whose traps are accepted, beside the nodes' own SNMP logins",
    route: { method: 'GET', path: '/v1/trap-credentials' },
    right: 'administer',
    input: z.object({}),
    output: pageOf(trapCredentialRow),
    handler: async ({ db }) => ({ items: await listTrapCredentials(db), next: null }),
  }),
  defineOperation({
    name: 'save-trap-credential',
    description: 'Accepts traps with this community or from this user. It replaces one of the same name.',
    route: { method: 'POST', path: '/v1/trap-credentials', status: 201 },
    right: 'administer',
    input: newTrapCredential,
    output: trapCredentialRow,
    handler: ({ db, vault }, input) => saveTrapCredential(db, vault, input),
  }),
  defineOperation({
    name: 'delete-trap-credential',
    description: 'Stops accepting traps with this credential',
    route: { method: 'DELETE', path: '/v1/trap-credentials/:id' },
    right: 'administer',
    input: byId,
    output: z.void(),
    handler: ({ db }, { id }) => deleteTrapCredential(db, id),
  }),
];
