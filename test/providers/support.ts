import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { parseConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import type { Message, ModelReply, ModelRequest, Models } from '../../engine/providers/types';
import {
  type LabFormat,
  type LabModelOptions,
  type LabReply,
  type LabScript,
  startLabModel,
} from '../../lab/model';

const open: { close(): unknown }[] = [];
afterEach(() => Promise.all(open.splice(0).map((server) => server.close())));

export function closedAfterTest<Closable extends { close(): unknown }>(server: Closable) {
  open.push(server);
  return server;
}

export const RUN = {
  name: 'run',
  description: 'Runs a command',
  parameters: { type: 'object', properties: { command: { type: 'string' } } },
};

export const run = (command: string) => ({ name: 'run', arguments: { command } });
export const user = (text: string): Message => ({ role: 'user', text });

export function request(overrides: Partial<ModelRequest> = {}): ModelRequest {
  return { system: 'You look after servers.', messages: [user('Is web-1 up?')], tools: [RUN], ...overrides };
}

export function modelsFor(ini: string): Models {
  return createModels(parseConfig(ini, {}), { hold: (_key, _limit, _signal, work) => work() });
}

export function ask(models: Models, overrides: Partial<ModelRequest> = {}, options = {}) {
  return models.complete({ slot: 'default' }, request(overrides), {
    signal: new AbortController().signal,
    ...options,
  });
}

export async function labWith(script: LabReply | LabScript, options?: LabModelOptions) {
  return closedAfterTest(await startLabModel(typeof script === 'function' ? script : () => script, options));
}

export async function setUp(
  format: LabFormat,
  script: LabReply | LabScript,
  keys = {},
  options?: LabModelOptions,
) {
  const lab = await labWith(script, options);
  return { lab, models: modelsFor(lab.configFor(format, keys)) };
}

export async function replyTo(format: LabFormat, script: LabReply) {
  return ask((await setUp(format, script)).models);
}

/** The history after a reply, with a result for each call, as it comes back from storage. */
export function continued(messages: Message[], reply: ModelReply): Message[] {
  const calls = reply.calls.map((call, position) => ({ ...call, id: messages.length * 10 + position }));
  const results = calls.map(({ id, name }) => ({
    role: 'tool',
    callId: id,
    name,
    text: `result ${id}`,
    isError: false,
  }));
  const turn = { role: 'assistant', text: reply.text, calls, native: reply.native };
  return JSON.parse(JSON.stringify([...messages, turn, ...results]));
}

export async function listening(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closedAfterTest({ close: () => server.close().closeAllConnections() });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
