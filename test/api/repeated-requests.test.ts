import { z } from 'zod';
import { ApiClient } from '../../cli/client';
import { api as consoleApi } from '../../console/src/api/http';
import { defineOperation } from '../../engine/gate/operation';
import { pruneHistory } from '../../engine/runs/retention';
import { startApi, type TestApi } from '../support/api';

let probes = 0;
const probe = defineOperation({
  name: 'probe',
  description: 'Waits on something outside',
  route: { method: 'POST', path: '/v1/probe' },
  right: 'signed-in',
  input: z.object({}),
  output: z.object({ probes: z.int() }),
  remote: true,
  handler: async () => ({ probes: ++probes }),
});

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ modules: [{ operations: [probe] }] });
});
afterAll(() => api.close());
afterEach(() => jest.restoreAllMocks());

const keyed = (key: string) => ({ 'Idempotency-Key': key });
const chatCount = async () => (await api.admin.get('/v1/chats')).body.items.length;

/** The next request is carried out, and its connection is cut in place of the reply. */
function loseNextReply() {
  api.server.prependOnceListener('request', (_request, response) => {
    response.end = () => response.destroy();
  });
}

test.each([
  ['/v1/chats', 201],
  ['/v1/probe', 200],
])('copies of a request to %s do the work once, and all get its reply', async (path, status) => {
  const send = () => api.admin.post(path, {}, keyed(path));
  const replies = [...(await Promise.all([send(), send(), send()])), await send()];
  for (const reply of replies) expect(reply).toMatchObject({ status, body: replies[0].body });
  expect((await api.admin.post(path, {})).body).not.toEqual(replies[0].body);
});

test('a repeat of a request with no reply is no conflict', async () => {
  const { id } = (await api.admin.post('/v1/chats', {})).body;
  const remove = () => api.admin.delete(`/v1/chats/${id}`, undefined, keyed('remove'));
  expect([(await remove()).status, (await remove()).status]).toEqual([204, 204]);
});

test('a refusal is not remembered', async () => {
  expect(
    (await api.admin.post('/v1/chats', { mode: 'none such' }, keyed('second-try'))).status,
  ).toBeGreaterThan(399);
  expect((await api.admin.post('/v1/chats', {}, keyed('second-try'))).status).toBe(201);
});

test('a key serves one request of one user, with the same rights', async () => {
  const first = await api.admin.post('/v1/chats', {}, keyed('mine'));
  const other = await api.asUser({ rights: ['use-assistant'] });
  expect((await other.post('/v1/chats', {}, keyed('mine'))).body.id).not.toBe(first.body.id);

  const { token } = (await api.admin.post('/v1/tokens', { name: 'narrow', rights: ['use-assistant'] })).body;
  const refusal = {
    status: 400,
    body: { reason: 'Idempotency-Key: it was already used for another request' },
  };
  expect(await api.withToken(token).post('/v1/chats', {}, keyed('mine'))).toMatchObject(refusal);
  expect(await api.admin.post('/v1/chats', { permission: 'ask' }, keyed('mine'))).toMatchObject(refusal);
});

test.each(['', 'two words', 'k'.repeat(256)])('a bad key is refused (%#)', async (key) => {
  expect((await api.admin.post('/v1/chats', {}, keyed(key))).body.reason).toMatch(
    /^Idempotency-Key: expected/,
  );
});

test('replies are stored sealed, and forgotten after a day', async () => {
  const { token } = (await api.admin.post('/v1/tokens', { name: 'script' }, keyed('token'))).body;
  const stored = () => api.db.column<Buffer>`select reply from remembered_replies where key = 'token'`;
  await pruneHistory(api.db);
  expect((await stored())[0].includes(token)).toBe(false);

  await api.db.run`update remembered_replies set created_at = now() - interval '25 hours'`;
  await pruneHistory(api.db);
  expect(await stored()).toEqual([]);
});

test('the command-line client collects a reply that was lost', async () => {
  const before = await chatCount();
  loseNextReply();
  expect(await new ApiClient(api.url, api.admin.token).call('create-chat')).toMatchObject({ busy: false });
  expect(await chatCount()).toBe(before + 1);
});

test('in the console, pressing the button again after a lost reply makes nothing twice', async () => {
  const realFetch = fetch;
  const before = await chatCount();
  const asBrowser = jest.spyOn(globalThis, 'fetch').mockImplementation((path, init) =>
    realFetch(api.url + path, {
      ...init,
      headers: { ...init?.headers, Authorization: `Bearer ${api.admin.token}` },
    }),
  );
  loseNextReply();
  await expect(consoleApi.call('create-chat')).rejects.toThrow('cannot be reached');
  const [again, another] = [await consoleApi.call('create-chat'), await consoleApi.call('create-chat')];
  asBrowser.mockRestore();
  expect(another.id).toBe(again.id + 1);
  expect(await chatCount()).toBe(before + 2);
});
