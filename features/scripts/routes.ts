import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import {
  deleteHostCommand,
  hostCommand,
  hostCommandInput,
  hostCommandName,
  listHostCommands,
  saveHostCommand,
} from './host-commands';

const right = 'administer';

export const operations = [
  defineOperation({
    name: 'list-host-commands',
    description: 'Every named host command',
    route: { method: 'GET', path: '/v1/host-commands' },
    right,
    input: pageRequest,
    output: pageOf(hostCommand),
    handler: ({ db }, page) => listHostCommands(db, page),
  }),
  defineOperation({
    name: 'save-host-command',
    description: 'Define or replace a named host command',
    route: { method: 'PUT', path: '/v1/host-commands/:name' },
    right,
    input: hostCommandInput,
    output: byId,
    handler: saveHostCommand,
  }),
  defineOperation({
    name: 'delete-host-command',
    description: 'Remove a named host command',
    route: { method: 'DELETE', path: '/v1/host-commands/:name' },
    right,
    input: z.object({ name: hostCommandName }),
    output: z.void(),
    handler: ({ db }, { name }) => deleteHostCommand(db, name),
  }),
];
