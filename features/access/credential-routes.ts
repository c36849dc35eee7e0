import { z } from 'zod';
import {
  createCredential,
  credentialSummary,
  deleteCredential,
  listCredentials,
  replaceCredential,
  sharedLogin,
} from '../../core/access/credentials';
import { byId, id } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';

export const operations = [
  defineOperation({
    name: 'list-credentials',
    description: 'The shared credentials, without their secrets.',
    route: { method: 'GET', path: '/v1/credentials' },
    right: 'administer',
    input: pageRequest,
    output: pageOf(credentialSummary),
    handler: ({ db }, page) => listCredentials(db, page),
  }),
  defineOperation({
    name: 'create-credential',
    description: 'Store a login that nodes and containers can share.',
    route: { method: 'POST', path: '/v1/credentials', status: 201 },
    right: 'administer',
    input: sharedLogin,
    output: byId,
    handler: ({ db, vault }, login) => createCredential(db, vault, login),
  }),
  defineOperation({
    name: 'replace-credential',
    description: 'Replace all fields of a shared credential, for every object that uses it.',
    route: { method: 'PUT', path: '/v1/credentials/:id' },
    right: 'administer',
    input: sharedLogin.extend({ id }),
    output: z.void(),
    handler: ({ db, vault }, { id, ...login }) => replaceCredential(db, vault, id, login),
  }),
  defineOperation({
    name: 'delete-credential',
    description: 'Delete a shared credential that no object uses.',
    route: { method: 'DELETE', path: '/v1/credentials/:id' },
    right: 'administer',
    input: byId,
    output: z.void(),
    handler: ({ db }, { id }) => deleteCredential(db, id),
  }),
];
