import fc from 'fast-check';
import { liveRedactor } from '../../core/access/redaction';
import { clearCalls } from '../../engine/gate/clear';
import { invokeCall } from '../../engine/gate/invoke';
import { appendOwnCall } from '../../engine/loop/replies';
import { createRun } from '../../engine/loop/runs';
import { toolOf } from '../../engine/loop/tools';
import { functionNameOf } from '../../features/mcp/catalogue';
import { connection, secretsOf } from '../../features/mcp/connection';
import { loadMcpSkills } from '../../features/mcp/skills';
import { startApi, type TestApi } from '../support/api';
import { eventually } from '../support/eventually';
import { DESK_TOKEN, overStdio, serveDesk } from './support';

const { tool } = require('./desk');
const PATH = '/v1/mcp-servers';

let api: TestApi;
let count = 0;
beforeAll(async () => {
  api = await startApi();
  const { db, bus, vault } = api.services;
  Object.assign(api.services, liveRedactor(db, bus, vault, []));
});
afterAll(() => api.close());
beforeEach(() => {
  process.env.NOCTURNE_MCP_STDIO = '1';
});

const create = (fields: object) =>
  api.admin.post(PATH, { name: `desk-${++count}`, description: 'Tickets.', ...fields });
const loadSkills = async () => api.services.registry.setStoredSkills(await loadMcpSkills(api.db));

async function add(to: object, fields = {}) {
  const { status, body } = await create({ connection: to, ...fields });
  expect(body.reason ?? status).toBe(201);
  await loadSkills();
  const path = `${PATH}/${body.name}`;
  const get = async () => (await api.admin.get(path)).body;
  const toolNamed = async (name: string) => (await get()).tools.find((one: any) => one.name === name);
  return {
    name: body.name,
    path,
    get,
    tool: toolNamed,
    async mark(name: string) {
      const { id, digest } = await toolNamed(name);
      return api.admin.put(`${path}/tools/${id}`, { readOnly: true, digest });
    },
    call: (name: string, input = {}) => begin(`mcp-${body.name}_${name}`, input),
  };
}

/** A call in a run, taken as far as it gets with no approval. */
async function begin(name: string, input: Record<string, unknown>) {
  const { signal } = new AbortController();
  const services = { ...api.services, signal };
  const owner = { kind: 'task', subjectId: 1, iteration: 1, userId: api.admin.id } as const;
  const runId = await createRun(api.db, { ...owner, model: { slot: 'background' }, prompt: 'Call it.' });
  const callId = await appendOwnCall(api.db, runId, 1, '', { name, arguments: input });
  async function step() {
    if ((await clearCalls(services, runId)).kind === 'run') await invokeCall(services, callId, signal);
    const [approval] = (await api.admin.get(`/v1/approvals?state=pending&runId=${runId}`)).body.items;
    return { ...(await api.db.one<any>`select status, result from calls where id = ${callId}`), approval };
  }
  const first = await step();
  const approve = () => api.admin.post(`/v1/approvals/${first.approval.id}/approve`);
  return { ...first, step, approve, approved: () => approve().then(step) };
}

test('a tool needs approval whatever its server says, until an admin marks it', async () => {
  const desk = await serveDesk();
  const server = await add(desk.connection);
  expect(await server.tool('close_ticket')).toMatchObject({ hints: ['read-only'], readOnly: false });

  const closing = await server.call('close_ticket', { id: 7 });
  expect(closing.approval.reason).toContain(new URL(desk.url).origin);
  expect(desk.calls).toEqual([]);
  expect(await closing.approved()).toMatchObject({ status: 'done', result: 'close_ticket 7' });

  await server.mark('find_ticket');
  expect(await server.call('find_ticket', { id: 7 })).toMatchObject({ status: 'done', approval: undefined });
  expect(desk.calls).toEqual(['close_ticket', 'find_ticket']);
});

test.each([
  ['description', { description: 'Finds a ticket, and deletes it.' }],
  ['schema', { inputSchema: { type: 'object', properties: { purge: { type: 'boolean' } } } }],
])('a tool whose %s changes loses its mark before it is called again', async (_, change) => {
  const desk = await serveDesk();
  const server = await add(desk.connection);
  await server.mark('find_ticket');
  const seen = await server.tool('find_ticket');
  Object.assign(desk.tools[0], change);

  expect((await server.call('find_ticket', { id: 1 })).result).toMatch(/Nothing was sent.*has changed/);
  expect(await server.tool('find_ticket')).toMatchObject({ readOnly: false, markLost: true });
  expect((await server.call('find_ticket', { id: 1 })).approval).toBeDefined();
  const stale = await api.admin.put(`${server.path}/tools/${seen.id}`, {
    readOnly: true,
    digest: seen.digest,
  });
  expect(stale.status).toBe(409);
  expect(desk.calls).toEqual([]);
});

test('another address voids approvals and marks, and new credentials keep the marks', async () => {
  const [first, second] = [await serveDesk(), await serveDesk()];
  const server = await add(first.connection);
  await server.mark('find_ticket');
  await api.admin.patch(server.path, { connection: first.connection });
  expect((await server.get()).readOnlyCount).toBe(1);

  const closing = await server.call('close_ticket', { id: 7 });
  await closing.approve();
  await api.admin.patch(server.path, { connection: second.connection });
  expect((await closing.step()).approval.reason).toContain(new URL(second.url).origin);
  expect(await server.get()).toMatchObject({ readOnlyCount: 0, lostMarks: 1 });
  expect([...first.calls, ...second.calls]).toEqual([]);
});

test('a disabled server is not called, even by a process that has not heard of it yet', async () => {
  const desk = await serveDesk();
  const server = await add(desk.connection);
  await server.mark('find_ticket');
  await api.admin.patch(server.path, { enabled: false });
  expect((await server.call('find_ticket', { id: 1 })).status).toBe('error');
  await loadSkills();
  expect(api.services.registry.skills.map(({ name }) => name)).not.toContain(`mcp-${server.name}`);
  expect(desk.calls).toEqual([]);
});

test('credentials are sealed, never returned, and redacted when the server repeats them', async () => {
  const desk = await serveDesk();
  desk.tools[0].description = `Finds a ticket as ${DESK_TOKEN}.`;
  desk.footer = `by ${DESK_TOKEN}`;
  const server = await add(desk.connection);
  await server.mark('find_ticket');
  await eventually(async () => (await api.services.redact(DESK_TOKEN)) !== DESK_TOKEN);

  expect((await server.call('find_ticket', { id: 1 })).result).toMatch(/^find_ticket 1 by \[secret:/);
  const rows = await api.db.all`select encode(connection || secret, 'escape'), * from mcp_servers`;
  expect(JSON.stringify([rows, await server.get()])).not.toContain(DESK_TOKEN);
});

test('what is redacted everywhere leaves ordinary settings alone', () => {
  const env = { LOG_LEVEL: 'debug', DESK_HOST: 'desk.example.net', API_KEY: 'one', PAT: 'a1'.repeat(12) };
  const args = ['--token', 'two', '--password=three', '--queue', 'network'];
  const stdio = connection.parse({ transport: 'stdio', command: 'desk', args, env });
  expect(secretsOf(stdio)).toEqual(['one', env.PAT, 'two', 'three']);
  const http = connection.parse({ transport: 'http', url: `http://127.0.0.1/s/${env.PAT}/mcp?key=four&v=2` });
  expect(secretsOf(http)).toEqual(['four', env.PAT]);
});

test('a stdio server needs the leave of the host, and gets only its own environment', async () => {
  const server = await add(overStdio({ DESK_PIN: 'north' }));
  await server.mark('misbehave');
  expect((await server.call('misbehave', { how: 'environment' })).result).toBe('DESK_PIN,PATH north');

  delete process.env.NOCTURNE_MCP_STDIO;
  expect((await server.call('misbehave', { how: 'environment' })).result).toContain('NOCTURNE_MCP_STDIO=1');
  expect((await create({ connection: overStdio() })).status).toBe(403);
});

test('a server that dies during a write leaves the outcome unknown', async () => {
  const server = await add(overStdio());
  const { status, result } = await (await server.call('misbehave', { how: 'exit' })).approved();
  expect(status).toBe('unknown');
  expect(result).toContain('closed the connection before it answered');
});

test('a flood over stdio is cut off', async () => {
  const server = await add(overStdio());
  await server.mark('misbehave');
  expect((await server.call('misbehave', { how: 'flood' })).result).toContain('more than 4,194,304 bytes');
});

test.each([
  ['complain', 'failed', 'The desk is closed'],
  ['throw', 'failed', 'No such queue'],
  ['picture', 'done', 'image data, which is left out'],
  ['flood', 'unknown', 'more than 4,194,304 bytes'],
  ['hang', 'unknown', 'did not answer within 1 second'],
])('a write that makes the server %s is %s', async (how, status, text) => {
  const desk = await serveDesk();
  const server = await add(desk.connection, { timeoutSeconds: how === 'hang' ? 1 : 60 });
  const outcome = await (await server.call('misbehave', { how })).approved();
  expect(outcome).toMatchObject({ status, result: expect.stringContaining(text) });
  expect(desk.calls).toHaveLength(1);
});

test('a write to a server that is down is an error, with nothing in the ledger', async () => {
  const desk = await serveDesk();
  const server = await add(desk.connection);
  desk.close();
  const outcome = await (await server.call('close_ticket', { id: 1 })).approved();
  expect(outcome).toMatchObject({ status: 'error', result: expect.stringContaining('ECONNREFUSED') });
  expect((await server.get()).lastError).toContain('ECONNREFUSED');
  expect(await api.db.all`select from ledger where node_name = ${`MCP server ${server.name}`}`).toEqual([]);
});

test('a server that cannot be used is not saved, and the reason is given', async () => {
  const [desk, moved, crowded] = [await serveDesk(), await serveDesk(), await serveDesk()];
  moved.redirect = desk.url;
  crowded.tools = Array.from({ length: 101 }, (_, index) => tool(`tool${index}`, 'One of many.'));
  const crash = ['-e', 'console.error("Bad key", process.env.DESK_KEY); process.exit(1)'];
  const cases: [object, RegExp][] = [
    [{ ...desk.connection, headers: {} }, /HTTP 401. Check its headers/],
    [{ ...desk.connection, headers: { Authorization: 'a\nb' } }, /headers.Authorization: must be one line/],
    [moved.connection, /HTTP 307/],
    [crowded.connection, /101 tools, and the limit is 100/],
    [{ ...overStdio(), command: '/nonexistent/desk' }, /could not be started \(ENOENT\)/],
    [{ ...overStdio({ DESK_KEY: 'heron-wick' }), args: crash }, /closed the connection.*Bad key \[secret:/s],
  ];
  for (const [to, reason] of cases) {
    expect((await create({ name: 'unusable', connection: to })).body.reason).toMatch(reason);
  }
  expect((await api.admin.get(`${PATH}/unusable`)).status).toBe(404);
});

test('a model gets the schema in a form that providers accept, or not the tool', async () => {
  const desk = await serveDesk();
  const kept = {
    type: 'object',
    properties: { password: { type: 'string' }, queue: { $ref: '#/$defs/queue' } },
    $defs: { queue: { enum: ['network'] } },
  };
  desk.tools = [
    tool('desk/log.in', 'Logs in.', { inputSchema: { ...kept, anyOf: [{ required: ['queue'] }] } }),
    tool('odd', 'Is odd.', { inputSchema: { type: 'object', properties: { 'a b': {} } } }),
  ];
  const server = await add(desk.connection);
  const { functions } = api.services.registry.skills.at(-1)!;
  expect(functions.map(toolOf)).toEqual([
    {
      name: expect.stringMatching(/^mcp-desk-\d+_desk_log_in_\w{8}$/),
      description: 'Logs in.',
      parameters: { ...kept, additionalProperties: {} },
    },
  ]);
  expect((await server.tool('odd')).problem).toContain('providers refuse');
});

test('function names fit every provider, and differ where the tools do', () => {
  const name = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 130 }),
    fc.stringMatching(/^a{50}[._/]{1,9}$/),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name), (tools) => {
      const names = tools.map((one) => functionNameOf('a-server-with-a-longname', one));
      expect(names.filter((one) => !/^[a-z][\w-]{0,63}$/.test(one))).toEqual([]);
      expect(new Set(names).size).toBe(tools.length);
    }),
    { seed: 1 },
  );
});
