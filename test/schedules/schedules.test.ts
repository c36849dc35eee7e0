import { createRegistry } from '../../features';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
const NIGHTLY = { when: '0 2 1 1 *', timezone: 'Asia/Tokyo' };
const create = async (fields, client = api.admin) => (await client.post('/v1/schedules', fields)).body;
const modify = async ({ id }, fields) => (await api.admin.patch(`/v1/schedules/${id}`, fields)).body;

beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  await api.admin.post('/v1/objects', {
    class: 'node',
    name: 'web-1',
    address: '127.0.0.1',
    platform: 'linux',
  });
  await api.admin.put('/v1/scripts/report', { source: 'return input.n' });
});
afterAll(() => api.close());

const onWeb = (command) => ({ function: 'execute-ssh-command', input: { node: 'web-1', command } });

test.each([
  [{}, 'Give one of'],
  [{ prompt: 'Look', script: 'report' }, 'Give one of'],
  [{ agentId: 99 }, 'Agent 99 was not found'],
  [{ script: 'missing' }, 'The script missing was not found'],
  [{ function: 'finish-iteration' }, 'The function finish-iteration was not found'],
  [{ function: 'execute-ssh-command', input: { node: 'web-1' } }, 'input: command:'],
  [{ function: 'execute-ssh-command', input: { node: 'web-9', command: 'uptime' } }, 'web-9'],
  [onWeb('rm -rf /'), 'Blocked'],
  [onWeb('mysql --password=Tr0ub4dor-9931 -e status'), 'seems to hold a secret'],
  [{ prompt: 'Look', timezone: 'Mars/Olympus' }, 'timezone:'],
])('%j is refused when it is scheduled', async (fields, reason) => {
  expect(await create({ ...NIGHTLY, ...fields })).toEqual({ reason: expect.stringContaining(reason) });
});

test('a change keeps what it leaves out', async () => {
  const schedule = await create({ ...NIGHTLY, script: 'REPORT', input: { n: 1 } });
  expect(schedule).toMatchObject({ state: 'scheduled', nextRunAt: expect.stringMatching(/12-31T17:00/) });

  expect(await modify(schedule, { input: { n: 2 } })).toEqual({
    ...schedule,
    action: { script: 'report', input: { n: 2 } },
  });
  expect(await modify(schedule, { when: '0 3 1 1 *' })).toMatchObject({
    nextRunAt: expect.stringMatching(/T18:00/),
  });
  expect(await modify(schedule, { timezone: 'UTC' })).toMatchObject({
    nextRunAt: expect.stringMatching(/T03:00/),
  });
  expect(await modify(schedule, { paused: true })).toMatchObject({ state: 'paused', nextRunAt: null });
  expect(
    await modify(schedule, { ...onWeb('uptime'), when: '2097-01-01T00:00Z', paused: false }),
  ).toMatchObject({
    state: 'scheduled',
    when: '2097-01-01T00:00:00.000Z',
    description: 'Call execute-ssh-command',
    action: onWeb('uptime'),
  });
  expect((await modify(schedule, { when: '2097-01-01T00:00' })).reason).toMatch(/^timezone:/);
  expect((await modify(schedule, { prompt: 'Look around' })).action).toEqual({ prompt: 'Look around' });
});

test('a script that a schedule still needs cannot be deleted', async () => {
  const { id } = await create({ ...NIGHTLY, script: 'report' });
  expect((await api.admin.delete('/v1/scripts/report')).status).toBe(409);
  expect((await api.admin.delete(`/v1/schedules/${id}`)).status).toBe(204);
  expect((await api.admin.delete('/v1/scripts/report')).status).toBe(204);
});

test('a user has only their own schedules, within their own rights, and cannot change the library', async () => {
  const user = await api.asUser({ rights: ['use-assistant'] });
  const others = await create({ ...NIGHTLY, prompt: 'Look' });
  const own = await create({ when: '+1h', prompt: 'Look' }, user);
  await user.post('/v1/tasks', { prompt: 'Not a schedule' });

  expect((await user.get('/v1/schedules')).body.items).toEqual([own]);
  expect((await user.patch(`/v1/schedules/${others.id}`, { paused: true })).status).toBe(404);
  expect((await create({ ...NIGHTLY, ...onWeb('uptime') }, user)).reason).toContain('not found');
  expect((await user.put('/v1/scripts/mine', { source: 'return 1' })).status).toBe(403);
});
