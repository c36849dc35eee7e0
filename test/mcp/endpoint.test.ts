import { once } from 'node:events';
import { z } from 'zod';
import { defineFunction } from '../../engine/gate/operation';
import { createRegistry } from '../../features';
import { serveApi, startApi, type TestApi } from '../support/api';
import { eventually } from '../support/eventually';
import { assistantAt } from './support';

let api: TestApi;
let url: string;
let token: string;
let count = 0;

const narrowed = async (rights = ['use-assistant'], user = api.admin) =>
  (await user.post('/v1/tokens', { name: `assistant-${++count}`, rights })).body;
const addNode = async (name: string) =>
  (await api.admin.post('/v1/objects', { class: 'node', name, address: '127.0.0.1', platform: 'linux' }))
    .body;

beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  url = `${api.url}/mcp`;
  ({ token } = await narrowed());
});
afterAll(() => api.close());

test.each(['auto', 'legacy'] as const)(
  'a read by a client in %s mode is answered and audited',
  async (mode) => {
    await addNode(`edge-${mode}`);
    const assistant = await assistantAt(url, token, mode);
    expect((await assistant.call('get-object', { object: `edge-${mode}` })).text).toContain(`edge-${mode}`);

    const [row] = (await api.admin.get('/v1/audit')).body.items;
    expect(row).toMatchObject({ operation: 'get-object', user: 'admin', result: 'done' });
    expect((await api.admin.get(`/v1/runs/${row.runId}`)).body).toMatchObject({
      kind: 'mcp',
      state: 'completed',
    });
    expect(await api.db.all`select from outbox where workflow in ('run', 'mcp')`).toEqual([]);
  },
);

test('not even an admin is offered approving, administering, or work that outlives the token', async () => {
  const assistant = await assistantAt(url, api.admin.token);
  const names = await assistant.names();
  expect(names).toEqual(expect.arrayContaining(['execute-ssh-command', 'read-file', 'get-call-result']));
  const barred =
    /approv|^save-script|epp-rule|^run-script|^create-schedule|^register-ai-task|^delegate|^ask-user/;
  expect(names.filter((name) => barred.test(name))).toEqual([]);
  for (const name of ['approve', 'save-script', 'run-script'])
    await expect(assistant.call(name)).rejects.toThrow(`There is no tool named ${name}`);
});

test('a narrowed token keeps its narrowing, and a user their share of the estate', async () => {
  const [seen, hidden] = [await addNode('seen'), await addNode('hidden')];
  expect(await (await assistantAt(url, token)).names()).not.toContain('read-file');

  await (await api.asUser({ rights: ['use-assistant'] })).post('/v1/tasks', { prompt: 'Not yours' });
  const tasksFor = async (secret: string) =>
    (await (await assistantAt(url, secret)).call('ai-task-list')).text;
  expect(await tasksFor(api.admin.token)).toContain('Not yours');
  expect(JSON.parse(await tasksFor(token)).tasks).toEqual([]);

  const viewer = await api.asUser({ rights: ['use-assistant'], grants: { read: [seen.id] } });
  const assistant = await assistantAt(url, viewer.token);
  expect((await assistant.call('get-object', { object: seen.id })).isError).toBe(false);
  expect((await assistant.call('get-object', { object: hidden.id })).isError).toBe(true);
});

test('a write waits for one approval, which any API can follow for its own token only', async () => {
  await addNode('quiet');
  const assistant = await assistantAt(url, token);
  const input = { object: 'quiet', minutes: 5, reason: 'Upgrade' };
  const { pending } = await assistant.call('start-maintenance', input);
  expect(pending).toMatchObject({ status: 'pending-approval', approval: { id: expect.any(Number) } });
  expect((await assistant.call('start-maintenance', input)).pending).toEqual(pending);

  const other = await serveApi({ services: api.services });
  const following = { call: pending.call, waitSeconds: 0 };
  const elsewhere = await assistantAt(`${other.url}/mcp`, token);
  expect((await elsewhere.call('get-call-result', following)).pending).toEqual(pending);
  await other.close();

  const stranger = await assistantAt(url, (await narrowed()).token);
  for (const name of ['get-call-result', 'read-output'])
    expect((await stranger.call(name, { call: pending.call })).text).toContain('not found');
});

test('skills can be chosen, disabled and read about', async () => {
  const assistant = await assistantAt(`${url}?skills=topology`, token);
  expect(await assistant.names()).toContain('trace-route');
  expect(await assistant.names()).not.toContain('start-maintenance');
  expect((await assistant.call('read-guide', { name: 'topology' })).text).toContain('discover-topology');
  await expect(assistantAt(`${url}?skills=nothing`, token, 'legacy')).rejects.toThrow(/is not one of .*ssh/);

  await api.admin.put('/v1/settings/AI.Disabled', { value: ['trace-route'] });
  expect(await assistant.names()).not.toContain('trace-route');
});

async function offer(handler: (context: { signal: AbortSignal }) => Promise<unknown>) {
  const terms = {
    description: 'Looks.',
    input: z.object({}),
    right: 'use-assistant',
    effect: 'read',
  } as const;
  const functions = [defineFunction({ ...terms, name: 'look', remote: true, handler })];
  api.services.registry.setStoredSkills([{ name: 'looking', description: 'Looks.', guide: '', functions }]);
  return assistantAt(url, token);
}

test('a long result is cut, and the rest can be searched', async () => {
  const assistant = await offer(async () => `${'hay\n'.repeat(5000)}needle\n${'hay\n'.repeat(5000)}`);
  const { text } = await assistant.call('look');
  expect(text).not.toContain('needle');
  const call = Number(/read-output with call (\d+)/.exec(text)![1]);
  expect((await assistant.call('read-output', { call, search: 'needle' })).text).toBe('@20000: needle\n');
});

test('a read is stopped when its caller gives up', async () => {
  const leaving = new AbortController();
  const assistant = await offer(async ({ signal }) => {
    leaving.abort();
    await once(signal, 'abort');
    signal.throwIfAborted();
  });
  await expect(assistant.client.callTool({ name: 'look' }, { signal: leaving.signal })).rejects.toThrow();
  await eventually(
    async () => (await api.admin.get('/v1/runs?kind=mcp')).body.items[0].state === 'cancelled',
  );
});

test('bad arguments are an error that names the field', async () => {
  const assistant = await assistantAt(url, token);
  expect(await assistant.call('get-object')).toMatchObject({
    isError: true,
    text: expect.stringMatching(/^node: This field is required/),
  });
  expect((await assistant.call('get-call-result', { call: 'x' })).text).toMatch(/^call/);
});

test('it takes only a bearer token with the right, and nothing from another site', async () => {
  const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const status = async (client: TestApi['anonymous'], headers = {}) =>
    (await client.post('/mcp', list, { Accept: 'application/json, text/event-stream', ...headers })).status;
  const cookie = `nocturne_session_${new URL(url).port}=${api.admin.token}`;

  expect(await status(api.admin, { Origin: api.url })).toBe(200);
  expect(await status(api.admin, { Origin: 'http://127.0.0.1:1' })).toBe(403);
  expect(await status(api.admin, { Origin: 'null' })).toBe(403);
  expect(await status(api.anonymous, { Cookie: cookie })).toBe(401);
  expect(await status(await api.asUser({ rights: ['approve'] }))).toBe(403);
  expect((await api.admin.get('/mcp')).status).toBe(405);
});
