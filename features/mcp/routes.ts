import { z } from 'zod';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import {
  createServer,
  deleteServer,
  getServer,
  listServers,
  newServer,
  refreshServer,
  serverChanges,
  serverDetail,
  serverName,
  serverView,
  updateServer,
} from './servers';
import { markTool, toolMark } from './tools';

const right = 'administer';
const byName = z.object({ name: serverName });

export const operations = [
  defineOperation({
    name: 'create-mcp-server',
    description: 'Connect to an MCP server, and add its tools as a skill',
    route: { method: 'POST', path: '/v1/mcp-servers', status: 201 },
    right,
    remote: true,
    input: newServer,
    output: serverDetail,
    handler: createServer,
  }),
  defineOperation({
    name: 'list-mcp-servers',
    description: 'The MCP servers whose tools Nocturne can call',
    route: { method: 'GET', path: '/v1/mcp-servers' },
    right,
    input: pageRequest,
    output: pageOf(serverView),
    handler: ({ db }, page) => listServers(db, page),
  }),
  defineOperation({
    name: 'get-mcp-server',
    description: 'An MCP server with its tools',
    route: { method: 'GET', path: '/v1/mcp-servers/:name' },
    right,
    input: byName,
    output: serverDetail,
    handler: ({ db }, { name }) => getServer(db, name),
  }),
  defineOperation({
    name: 'update-mcp-server',
    description: 'Change the fields that are given. Another URL or command line clears the read-only marks',
    route: { method: 'PATCH', path: '/v1/mcp-servers/:name' },
    right,
    remote: true,
    input: serverChanges,
    output: serverDetail,
    handler: updateServer,
  }),
  defineOperation({
    name: 'delete-mcp-server',
    description: 'Remove an MCP server and its skill',
    route: { method: 'DELETE', path: '/v1/mcp-servers/:name' },
    right,
    input: byName,
    output: z.void(),
    handler: ({ db }, { name }) => deleteServer(db, name),
  }),
  defineOperation({
    name: 'refresh-mcp-server',
    description: 'Connect now, and read its tools again',
    route: { method: 'POST', path: '/v1/mcp-servers/:name/refresh' },
    right,
    remote: true,
    input: byName,
    output: serverDetail,
    handler: (context, { name }) => refreshServer(context, name),
  }),
  defineOperation({
    name: 'mark-mcp-tool',
    description: 'Set whether a tool is read-only. A read-only tool runs without approval',
    route: { method: 'PUT', path: '/v1/mcp-servers/:name/tools/:toolId' },
    right,
    input: toolMark.extend(byName.shape),
    output: z.void(),
    handler: async ({ db }, { name, ...mark }) => markTool(db, (await getServer(db, name)).id, mark),
  }),
];
