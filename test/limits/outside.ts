import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Writable } from 'node:stream';
import { z } from 'zod';
import { parseInput } from '../../engine/gate/checks';
import { perform } from '../../engine/gate/perform';
import { parseConfig } from '../../engine/providers/config';
import { software } from '../../features/inventory/software';
import { SourceClient } from '../../features/sources/client';
import { loadResourceSkills } from '../../features/sources/functions/resources';
import { queryInstant } from '../../features/sources/products/prometheus';
import { findSource } from '../../features/sources/sources';
import { executeFleetCommand } from '../../features/ssh/fleet';
import { Pane } from '../../features/terminals/pane';
import { Recorder } from '../../features/terminals/recorder';
import { startLabSsh } from '../../lab/ssh';
import { openServices } from '../../workers/services';
import { serveApi } from '../support/api';
import { createDatabase } from '../support/database';
import { accepted, type Probes, times } from './probe';

const FLEET_SIZE = 256;
const SIZE = { cols: 80, rows: 24 };
const closers: (() => unknown)[] = [];
let api: Awaited<ReturnType<typeof serveApi>>;
/** What the host prints for each command, and what every source replies. */
let printed: Record<string, string> = {};
let reply: Buffer;

const post = (path: string, body: object) => accepted(api.admin.post(path, body));
const context = () => ({ ...api.services, actor: api.admin.actor, signal: new AbortController().signal });

beforeAll(async () => {
  const database = await createDatabase();
  const services = await openServices(database.url, randomBytes(32), parseConfig('', {}));
  api = await serveApi({ services });
  api.server.keepAliveTimeout = 0;
  const login = { username: 'ops', password: 'quartz-heron-4417' };
  const exec = (command: string) => ({ stdout: printed[command] ?? '', stderr: '', exitCode: 0 });
  const host = await startLabSsh({ attach() {}, exec } as any, login);
  const web = createServer((_, response) => response.setHeader('Connection', 'close').end(reply));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  closers.push(api.close, services.close, host.close, () => web.close(), database.drop);

  const node = { class: 'node', name: 'host', address: '127.0.0.1', platform: 'linux' };
  await post('/v1/objects', { ...node, ssh: { ...login, port: host.port } });
  // Without a platform they are sent nothing, but each has its share of a call's output.
  const others = times(FLEET_SIZE - 1, (n) => `other${n},127.0.1.${n + 1}`);
  const inventory = ['Name,Address', ...others].join('\n');
  await accepted(api.admin.post('/v1/import', inventory, { 'Content-Type': 'text/plain' }));

  const url = `http://127.0.0.1:${(web.address() as AddressInfo).port}`;
  await post('/v1/sources', { name: 'desk', kind: 'http', url, methods: ['POST'] });
  await post('/v1/sources', { name: 'graphs', kind: 'prometheus', url });
  await post('/v1/sources', { name: 'racks', kind: 'netbox', url, login: { token: 'plover-slate' } });
});
afterAll(async () => {
  for (const close of closers) await close();
});

async function readFleet(bytes: number, nodes: string[]) {
  printed = { uptime: 'up 3 days\n'.padEnd(bytes) };
  const output: any = await perform(context(), executeFleetCommand, { nodes, commands: ['uptime'] });
  const result: string = output.text ?? output;
  expect(result).toContain('up 3 days');
  if (result.includes('dropped')) throw new Error(result);
}

async function sourceReplying(name: string, json: object, bytes: number) {
  reply = Buffer.alloc(bytes, ' ');
  reply.write(JSON.stringify(json));
  return SourceClient.open(context(), await findSource(api.db, name));
}

/** Limits on what passes to and from nodes and sources. The bulk is blanks, which cost least to handle. */
export const OUTSIDE_PROBES: Probes = {
  'Output of one command on one node': (count) => readFleet(count, ['host']),
  'Output of a call, shared evenly by its nodes': (count) =>
    readFleet(Math.ceil(count / FLEET_SIZE), ['host', ...times(FLEET_SIZE - 1, (n) => `other${n}`)]),
  async 'Output of a collecting command'(count) {
    printed = { [software.commands.linux!.command]: 'ii  bash  5.2  amd64\n'.padEnd(count) };
    // The host answers no other command, so without its packages nothing is read and the call fails.
    await post('/v1/inventory/refresh', { nodes: ['host'] });
  },

  async 'Characters in a body to an HTTP resource'(count) {
    const [desk] = await loadResourceSkills(api.db);
    const body = ['a'.repeat(count - '[""]'.length)];
    parseInput(desk!.functions[0]!.input, { method: 'POST', path: '/tickets', body });
  },
  'The reply to a Prometheus query': async (count) =>
    queryInstant(await sourceReplying('graphs', { data: { result: [] } }, count), { query: 'up', limit: 1 }),
  "Any other source's reply": async (count) =>
    (await sourceReplying('racks', {}, count)).json(z.object({}), '/api/status/'),

  async "A terminal's record"(count) {
    const pane = new Pane(new Writable() as any, null, SIZE, () => {});
    // Drawing so much would take the emulator a minute, so the recorder is handed it as one line.
    pane.mirror.onLine = (listener) => listener({ text: ' '.repeat(count - 1), row: 0, full: false });
    const stream = { write: (text: string) => text, end: () => '' };
    await new Recorder(api.db, 0, pane, stream, api.services.redact).keepUp();
  },
  'Keys that the node has not read'(count) {
    const neverRead = new Writable({ write() {} });
    const pane = new Pane(neverRead as any, null, SIZE, () => {});
    neverRead.write(Buffer.alloc(count - 1));
    pane.press(Buffer.from('a'));
  },
};
