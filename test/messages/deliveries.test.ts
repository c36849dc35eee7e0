import { deliverNext } from '../../core/messages/deliver';
import { type NewMessage, postMessage } from '../../core/messages/post';
import { Registry } from '../../engine/gate/registry';
import { sendNotice } from '../../features/messages/channels';
import { skill } from '../../features/messages/skill';
import { startApi, type TestApi } from '../support/api';
import { type Reply, startReceiver } from './receiver';

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: new Registry([], [skill]) } });
});
beforeEach(async () => {
  await api.db.run`truncate channels, messages, settings cascade`;
});
afterAll(() => api.close());

const post = (title: string, more: Partial<NewMessage> = {}, db = api.db) =>
  postMessage(db, { type: 'alert', title, body: 'Details.', to: {}, ...more });
const toldToAdmins = async () => (await api.admin.get('/v1/messages')).body.items.map(({ title }) => title);

async function pass(interval: string) {
  await api.db.run`
    update deliveries set due_at = due_at - ${interval}::interval, created_at = created_at - ${interval}::interval,
      attempted_at = attempted_at - ${interval}::interval`;
  await api.db.run`
    update channels
    set paused_until = paused_until - ${interval}::interval, failure_told_at = failure_told_at - ${interval}::interval`;
}

async function addChannel(name: string, reply: Reply = { status: 200 }, fields = {}) {
  const receiver = await startReceiver(() => reply);
  const destination = { kind: 'webhook', url: receiver.url, secret: 'signing-words' };
  const { id } = (await api.admin.post('/v1/channels', { name, destination, ...fields })).body;
  async function drain() {
    for (;;) {
      const plan = await deliverNext({ ...api.services, send: sendNotice }, id);
      if (plan.kind !== 'wait' || plan.waitMs) return plan;
    }
  }
  const deliveries = async () => (await api.admin.get(`/v1/channels/${name}/deliveries`)).body.items;
  return Object.assign(receiver, { id, drain, deliveries });
}

test('only admins manage channels, and no reply, row or audit entry holds the URL or the secret', async () => {
  const channel = await addChannel('ops', { status: 404, text: 'Cannot POST /hooks/private-path' });
  const tested = await api.admin.post('/v1/channels/OPS/test');
  expect(tested.body).toEqual({ sent: false, error: 'HTTP 404' });

  const rows = await api.db.all`select encode(destination, 'escape'), * from channels`;
  const shown = [await api.admin.get('/v1/channels'), await api.admin.get('/v1/audit'), rows];
  expect(JSON.stringify(shown)).not.toMatch(/private-path|signing-words|127\.0\.0\.1/);

  const user = await api.asUser({ rights: ['use-assistant', 'approve'] });
  expect((await user.get('/v1/channels')).status).toBe(403);
  expect((await user.post(`/v1/channels/${channel.id}/clear`)).status).toBe(403);
});

const mail = { kind: 'email', host: '127.0.0.1', from: 'a@example.org', to: ['b@example.org'] };
test.each([
  [{ kind: 'slack', url: 'ftp://127.0.0.1/x' }, 'destination.url'],
  [{ kind: 'slack', url: 'not a URL' }, 'destination.url'],
  [{ kind: 'webhook', url: 'http://user:words@127.0.0.1/' }, 'no user name or password'],
  [{ ...mail, to: ['b@example.org\r\nBcc: c@example.org'] }, 'destination.to.0'],
  [{ ...mail, security: 'none', username: 'u', password: 'p' }, 'never sent without TLS'],
])('refuses the destination %j', async (destination, reason) => {
  const { status, body } = await api.admin.post('/v1/channels', { name: 'bad', destination });
  expect([status, body.reason]).toEqual([400, expect.stringContaining(reason)]);
});

test('a message for named people reaches a channel in full only if its audience covers them', async () => {
  const user = await api.asUser();
  const group = await api.admin.post('/v1/groups', { name: 'night', members: [user.name] });
  const everyone = await addChannel('everyone');
  const team = await addChannel('team', undefined, { audience: [group.body.name] });
  await post('A question: 10.0.0.7?', { body: 'Output of a device.', to: { principalIds: [user.id] } });
  await post('For the admin', { to: { principalIds: [api.admin.id] } });
  await post('For approvers too', { to: { principalIds: [user.id], right: 'approve' } });

  const titles = async (channel) => (await channel.deliveries()).map(({ title }) => title).reverse();
  expect(await titles(everyone)).toEqual([
    `An alert for ${user.name}`,
    'An alert for admin',
    'For approvers too',
  ]);
  expect(await titles(team)).toEqual(['A question: 10.0.0.7?', 'An alert for admin', 'For approvers too']);
  expect(await api.db.column`select channel_id from deliveries where body = 'Output of a device.'`).toEqual([
    team.id,
  ]);
  expect((await api.admin.patch('/v1/channels/team', { audience: ['nobody'] })).status).toBe(400);
});

test('a name is taken once', async () => {
  await addChannel('ops');
  expect((await api.admin.post('/v1/channels', { name: 'Ops', destination: mail })).status).toBe(409);
});

test('a channel takes its types, and with a scope only what lies wholly within it', async () => {
  const add = async (name: string, parentId = 1) =>
    (await api.admin.post('/v1/objects', { class: 'container', name, parentId })).body.id;
  const [east, west] = [await add('east'), await add('west')];
  const rack = await add('rack', east);
  const [all, scoped] = [await addChannel('all'), await addChannel('scoped', undefined, { scope: 'east' })];
  await post('note', { type: 'informational', objectIds: [rack] });
  await post('inside', { objectIds: [rack, east] });
  await post('across', { objectIds: [rack, west] });
  await post('about nothing');
  await api.admin.delete(`/v1/objects/${east}?recursive=true`);
  await post('after the scope is gone', { objectIds: [west] });

  await Promise.all([all.drain(), scoped.drain()]);
  expect(all.titles()).toEqual(['inside', 'across', 'about nothing', 'after the scope is gone']);
  expect(scoped.titles()).toEqual(['inside']);
});

test('a message that is rolled back is not sent', async () => {
  const channel = await addChannel('ops');
  const undone = api.db.transaction((tx) =>
    post('never', {}, tx).then(() => Promise.reject(new Error('undo'))),
  );
  await expect(undone).rejects.toThrow('undo');
  expect(await channel.deliveries()).toEqual([]);
});

test('a passing failure is retried ever more slowly under one id, and admins hear once it lasts', async () => {
  const channel = await addChannel('ops', { status: 503 });
  await api.admin.put('/v1/settings/Server.PublicUrl', { value: 'https://noc.example.org/nocturne/' });
  await post('disk', { link: '/runs/3' });
  for (const seconds of [5, 10, 20, 40, 80]) {
    expect(await toldToAdmins()).toEqual([]);
    await channel.drain();
    const [{ attemptedAt, nextAttemptAt }] = await channel.deliveries();
    expect(Date.parse(nextAttemptAt) - Date.parse(attemptedAt)).toBe(seconds * 1000);
    await pass(`${seconds} seconds`);
  }
  expect(await toldToAdmins()).toEqual(['Notifications to ops are failing']);
  expect((await api.admin.get('/v1/messages')).body.items[0].link).toBe('/admin/channels');

  channel.answer = () => ({ status: 204 });
  expect(await channel.drain()).toEqual({ kind: 'end' });
  expect(new Set(channel.requests.map(({ body }) => body.id)).size).toBe(1);
  const [delivery] = await channel.deliveries();
  expect(delivery).toMatchObject({ state: 'sent', attempts: 6, error: null });
  expect(channel.requests[0].body).toMatchObject({
    id: delivery.key,
    url: 'https://noc.example.org/nocturne/runs/3',
  });
});

test('it is given up after the retry period', async () => {
  const channel = await addChannel('ops');
  channel.close();
  await post('disk');
  await channel.drain();
  await pass('6 hours');
  expect(await channel.drain()).toEqual({ kind: 'end' });
  expect(await channel.deliveries()).toMatchObject([{ state: 'failed', error: 'No answer (ECONNREFUSED)' }]);
});

test('Retry-After holds back the whole channel', async () => {
  const channel = await addChannel('ops', { status: 429, headers: { 'Retry-After': '240' } });
  await post('first');
  await post('second');
  await channel.drain();
  channel.answer = () => ({ status: 200 });
  await pass('200 seconds');
  await channel.drain();
  expect(channel.titles()).toEqual(['first']);
  await pass('40 seconds');
  await channel.drain();
  expect(channel.titles()).toEqual(['first', 'first', 'second']);
});

test('a refusal is not retried, and channels that fail do not report each other for ever', async () => {
  const channels = [await addChannel('a', { status: 410 }), await addChannel('b', { status: 403 })];
  await post('disk');
  for (let round = 0; round < 3; round++) {
    for (const channel of channels) await channel.drain();
    await pass('1 day');
  }
  expect(channels[0].titles()).toEqual(['disk', 'Notifications to b are failing']);
  expect(channels[1].titles()).toEqual(['disk', 'Notifications to a are failing']);
  expect(await toldToAdmins()).toHaveLength(2);
});

test('a storm becomes ten notices and a summary, with the approval request first', async () => {
  const channel = await addChannel('ops');
  for (let index = 0; index < 100; index++) await post(`alert ${index}`);
  await post('approve', { type: 'approval-request' });
  await channel.drain();
  expect(channel.titles()).toHaveLength(10);
  expect(channel.titles().slice(0, 2)).toEqual(['approve', 'alert 0']);

  await api.db.run`delete from outbox`;
  await post('late');
  expect(await api.db.run`select from outbox`).toBe(0);

  await pass('1 minute');
  expect(await channel.drain()).toEqual({ kind: 'end' });
  expect(channel.titles().slice(10)).toEqual(['91 more messages', 'late']);
  expect(channel.requests[10].body.body).toContain('- alert 9\n- alert 10\n');
});

test('clearing or disabling drops the queue, and a new destination gets it at once', async () => {
  const channel = await addChannel('ops', { status: 503 });
  await post('cleared');
  expect((await api.admin.post('/v1/channels/ops/clear')).body).toEqual({ dropped: 1 });
  await post('dropped');
  await api.admin.patch('/v1/channels/ops', { enabled: false });
  await post('ignored');
  await api.admin.patch('/v1/channels/ops', { enabled: true });
  await post('kept');
  await channel.drain();

  const mended = await startReceiver();
  await api.admin.patch('/v1/channels/ops', { destination: { kind: 'webhook', url: mended.url } });
  await channel.drain();
  expect([channel.titles(), mended.titles()]).toEqual([['kept'], ['kept']]);
});
