import { byId } from '../../../core/common/schemas';
import { pageOf, pageRequest } from '../../../core/store/page';
import { defineFunction } from '../../../engine/gate/operation';
import {
  actionFields,
  createAction,
  deleteAction,
  getAction,
  listActions,
  modifyAction,
  serverAction,
} from '../server-actions';
import { adminRead, adminWrite } from './common';

function changesAction(verb: string): ReturnType<typeof adminWrite<{ id: number }>> {
  return adminWrite(async ({ id }, db) => `${verb} the server action "${(await getAction(db, id)).name}"`);
}

export const actionFunctions = [
  defineFunction({
    ...adminRead,
    name: 'get-event-processing-actions',
    description: 'The server actions that rules can run.',
    route: { method: 'GET', path: '/v1/server-actions' },
    input: pageRequest,
    output: pageOf(serverAction),
    handler: ({ db }, page) => listActions(db, page),
  }),
  defineFunction({
    ...adminRead,
    name: 'get-event-processing-action',
    replacedBy: 'get-event-processing-actions',
    description: 'One server action.',
    route: { method: 'GET', path: '/v1/server-actions/:id' },
    input: byId,
    output: serverAction,
    handler: ({ db }, { id }) => getAction(db, id),
  }),
  defineFunction({
    ...adminWrite<{ name: string }>(({ name }) => `Adds the server action "${name}"`),
    name: 'create-server-action',
    description: 'Define a notification, a script run or an agent run for rules to use.',
    route: { method: 'POST', path: '/v1/server-actions', status: 201 },
    input: actionFields,
    output: serverAction,
    handler: createAction,
  }),
  defineFunction({
    ...changesAction('Changes'),
    name: 'modify-server-action',
    description: 'Change the fields of a server action that are given.',
    route: { method: 'PATCH', path: '/v1/server-actions/:id' },
    input: actionFields.partial().extend(byId.shape),
    output: serverAction,
    handler: (context, { id, ...fields }) => modifyAction(context, id, fields),
  }),
  defineFunction({
    ...changesAction('Deletes'),
    name: 'delete-server-action',
    description: 'Delete a server action that no rule uses.',
    route: { method: 'DELETE', path: '/v1/server-actions/:id' },
    input: byId,
    handler: ({ db }, { id }) => deleteAction(db, id),
  }),
];
