import { z } from 'zod';
import { ApiClient } from '../../cli/client';
import { ROUTES } from '../../client';
import { Refusal } from '../../core/common/errors';
import { defineStream } from '../../engine/gate/operation';
import { startApi, type TestApi } from '../support/api';
import { eventually } from '../support/eventually';

let open = 0;
let produced = 0;
const counter = defineStream({
  name: 'count',
  description: 'Counts, and then does as it is told',
  path: '/v1/count',
  right: 'use-assistant',
  input: z.object({
    after: z.int().default(0),
    to: z.int(),
    padding: z.int().default(0),
    ending: z.enum(['wait', 'refuse', 'crash']).optional(),
  }),
  async *events({ bus, signal }, { after, to, padding, ending }) {
    open++;
    try {
      for (let id = after + 1; id <= to; id++) {
        produced = id;
        yield { event: 'number', id, data: `line\n${id}`.padEnd(padding) };
      }
      if (ending === 'refuse') throw new Refusal('not-found', 'Gone');
      if (ending === 'crash') throw new Error('swordfish');
      if (ending === 'wait') for await (const _ of bus.changes('never', signal));
    } finally {
      open--;
    }
  },
});

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ modules: [{ streams: [counter] }] });
});
afterAll(() => api.close());

async function all(events) {
  const seen = [];
  for await (const event of events) seen.push(event);
  return seen;
}

test('Last-Event-ID resumes a stream, ahead of the query', async () => {
  expect(await all(api.admin.events('/v1/count?to=3&after=1', { 'Last-Event-ID': '2' }))).toEqual([
    { event: 'number', id: '3', data: 'line\n3' },
  ]);
});

test('a refusal is a normal error before the first event, and an event after it', async () => {
  expect(await api.admin.get('/v1/count?to=0&ending=refuse')).toMatchObject({
    status: 404,
    body: { reason: 'Gone' },
  });
  const [, last] = await all(api.admin.events('/v1/count?to=1&ending=crash'));
  expect(last).toMatchObject({
    event: 'error',
    data: { status: 500, reason: expect.not.stringContaining('sword') },
  });
});

test.each([
  ['logs out', (user) => user.post('/v1/logout'), 401],
  ['is disabled', (user) => api.admin.patch(`/v1/users/${user.id}`, { enabled: false }), 401],
  ['loses a right', (user) => api.admin.patch(`/v1/users/${user.id}`, { rights: ['use-assistant'] }), 403],
])('a stream ends when its user %s', async (_, change, status) => {
  const user = await api.asUser({ rights: ['use-assistant', 'approve'] });
  const events = user.events('/v1/count?to=1&ending=wait');
  await events.next();
  await change(user);
  expect(await all(events)).toMatchObject([{ event: 'error', data: { status } }]);
  await eventually(() => open === 0);
});

test('a reader that stalls holds the producer back, and leaving stops it', async () => {
  const events = api.admin.events('/v1/count?to=5000&padding=100000');
  await events.next();
  await api.admin.get('/v1/status');
  await events.return();
  await eventually(() => open === 0);
  expect(produced).toBeLessThan(1000);
});

test("the CLI's client rejoins a broken stream where it left off", async () => {
  Object.assign(ROUTES, { count: { method: 'GET', path: counter.path } });
  const events = new ApiClient(api.url, api.admin.token).events('count', { to: 1, ending: 'wait' });
  expect((await events.next()).value).toMatchObject({ id: '1' });
  api.server.closeAllConnections();
  await eventually(() => open === 0);

  const next = events.next().catch((error) => error.status);
  await eventually(() => open === 1);
  await api.admin.post('/v1/logout');
  expect(await next).toBe(401);
});
