import { createRun } from '../../engine/loop/runs';
import { runUpkeep } from '../../engine/upkeep';
import { FEATURES } from '../../features';
import { takeBatch } from '../../features/event-rules/progress';
import { startApi, type TestApi } from '../support/api';
import { startReceiver } from './receiver';

let api: TestApi;
let receiver: Awaited<ReturnType<typeof startReceiver>>;
const upkeep = (features = FEATURES) =>
  runUpkeep({ ...api.services, signal: new AbortController().signal }, features);

beforeAll(async () => {
  [api, receiver] = await Promise.all([startApi(), startReceiver()]);
});
beforeEach(async () => {
  await api.db.run`truncate operators, tasks, settings cascade`;
  await api.admin.put('/v1/settings/Heartbeat.Url', { value: receiver.url });
});
afterAll(() => api.close());

async function beats() {
  const before = receiver.requests.length;
  await upkeep();
  return receiver.requests.length > before;
}

const addOperator = (asleepFor: string) => api.db.one<{ id: number }>`
  insert into operators (owner_id, name, enabled, asleep_since)
  values (${api.admin.id}, 'watch', true, now() - ${asleepFor}::interval) returning id`;

test('stops while a task is long overdue', async () => {
  await api.admin.post('/v1/tasks', { prompt: 'Look.' });
  expect(await beats()).toBe(true);
  await api.db.run`update tasks set due_at = now() - interval '16 minutes'`;
  expect(await beats()).toBe(false);
});

test('stops while an operator cannot reach its provider', async () => {
  await addOperator('1 second');
  await api.db.run`update operators set in_outage = true`;
  expect(await beats()).toBe(false);
  await api.db.run`update operators set in_outage = false`;
  expect(await beats()).toBe(true);
});

test('stops while an operator is off through failure, and not when a person switched it off', async () => {
  await addOperator('1 second');
  await api.db.run`update operators set enabled = false, disabled_by_failure = true`;
  expect(await beats()).toBe(false);
  await api.db.run`update operators set disabled_by_failure = false`;
  expect(await beats()).toBe(true);
});

test('stops while a step of upkeep fails, which holds up no other step and is told once', async () => {
  const before = receiver.requests.length;
  const laterStep = jest.fn(async () => {});
  const steps = [() => Promise.reject(new Error('broken')), laterStep];
  for (const _ of [1, 2]) await expect(upkeep([{ retention: steps }])).rejects.toThrow('broken');
  expect([receiver.requests.length, laterStep.mock.calls.length]).toEqual([before, 2]);
  expect(await api.db.all`select from messages where title like '%upkeep failed'`).toHaveLength(1);
});

test('goes on when an operator rests by the kill switch or its budget', async () => {
  const { id } = await addOperator('1 hour');
  expect(await beats()).toBe(false);
  await api.admin.put('/v1/settings/AIOperator.Enabled', { value: false });
  expect(await beats()).toBe(true);
  await api.admin.put('/v1/settings/AIOperator.Enabled', { value: true });
  const runId = await createRun(api.db, {
    kind: 'operator',
    subjectId: id,
    iteration: 1,
    userId: 1,
    model: { slot: 'background' },
    prompt: '',
  });
  await api.db
    .run`update runs set input_tokens = 100, state = 'completed', ended_at = now() where id = ${runId}`;
  await api.db.run`update operators set daily_token_budget = 100 where id = ${id}`;
  expect(await beats()).toBe(true);
});

test('stops while an event has long waited for the rules, and not because none has come', async () => {
  await api.db.run`
    insert into event_progress (since) values (pg_current_snapshot() || '@' || (now() - interval '1 hour'))`;
  expect(await beats()).toBe(true);
  await api.db.run`
    insert into events (name, severity, message, time) values ('SYS_NODE_UP', 'normal', '', now() - interval '16 minutes')`;
  expect(await beats()).toBe(false);
  await api.db.transaction(takeBatch);
  expect(await beats()).toBe(true);
});

test('stops while a node has long waited for its poll, and wakes the poller', async () => {
  const node = { class: 'node', name: 'edge', address: '127.0.0.1' };
  const { id } = (await api.admin.post('/v1/objects', node)).body;
  const pollEvery = (value: number) => api.admin.put('/v1/settings/Polling.Interval', { value });
  expect(await beats()).toBe(true);
  await api.db.run`update objects set created_at = now() - interval '1 day' where id = ${id}`;
  expect(await beats()).toBe(false);
  expect(await api.db.first`select from outbox where workflow = 'poll'`).toBeDefined();

  await api.db.run`insert into reachability (node_id) values (${id})`;
  expect(await beats()).toBe(true);
  await api.db.run`update reachability set taken_at = now() - interval '17 minutes'`;
  expect(await beats()).toBe(false);
  await pollEvery(3600);
  expect(await beats()).toBe(true);
  await pollEvery(0);
  expect(await beats()).toBe(true);
  await pollEvery(60);
  await api.admin.patch(`/v1/objects/${id}`, { managed: false });
  expect(await beats()).toBe(true);
});

test('a switch that cannot be reached does not fail the upkeep', async () => {
  const gone = await startReceiver();
  gone.close();
  await api.admin.put('/v1/settings/Heartbeat.Url', { value: gone.url });
  expect(await upkeep()).toMatchObject({ kind: 'wait' });
});
