import { ROOT_ID } from '../../core/estate/objects';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { startReceiver } from './receiver';

const nocturne = useNocturne();
const tell = (title: string, more = {}) => call('create-ai-message', { type: 'alert', title, ...more });
const inboxOf = async (user = nocturne.admin) => (await user.get('/v1/messages')).body.items;
const titlesOf = async (user = nocturne.admin) => (await inboxOf(user)).map(({ title }) => title);

async function addChannel(name: string, types: string[]) {
  const receiver = await startReceiver();
  const destination = { kind: 'webhook', url: receiver.url };
  await nocturne.ok(nocturne.admin.post('/v1/channels', { name, types, destination }));
  return receiver;
}

test("an approval request reaches a channel, and its message follows the approval's state", async () => {
  const channel = await addChannel('approvals', ['approval-request']);
  const { name } = await nocturne.addHost();
  const task = await nocturne.task(replies({ calls: [ssh(name, 'systemctl restart nginx')] }));
  const approval = await task.approval();

  const { body } = await eventually(() => channel.requests[0]);
  expect(body).toMatchObject({ link: `/approvals/${approval.id}`, title: expect.stringContaining(name) });
  expect((await inboxOf())[0]).toMatchObject({ approvalId: approval.id, approvalState: 'pending' });
  await nocturne.approve(approval);
  expect((await inboxOf())[0].approvalState).toBe('approved');
  await nocturne.admin.delete('/v1/channels/approvals');
});

test("a task's messages go to its owner, redacted, and at most ten of them", async () => {
  const hidden = await nocturne.addHost();
  const owner = await nocturne.addUser(['use-assistant']);
  const calls = Array.from({ length: 11 }, () =>
    tell(`About ${hidden.name}`, { body: 'password=plum-otter-991' }),
  );
  const task = await nocturne.task(replies({ calls }), {}, owner);
  await task.until('completed');

  const [ending, ...inbox] = await inboxOf(owner);
  expect(ending.title).toMatch(/^Task completed: /);
  expect(inbox).toHaveLength(10);
  expect(JSON.stringify(inbox)).not.toContain('plum-otter');
  expect(resultsIn(task.requests[1]).at(-1)).toContain('A run may post 10 messages');
  expect(await titlesOf()).not.toContain(`About ${hidden.name}`);
});

test("admins stand in for an owner who may not read an operator's messages, and those responsible hear of them", async () => {
  const responsible = await nocturne.addUser([]);
  const site = await nocturne.ok(
    nocturne.admin.post('/v1/objects', {
      class: 'container',
      name: 'site',
      responsibleIds: [responsible.id],
    }),
  );
  const [own, other] = [
    await nocturne.addHost('own-1', { parentId: site.id }),
    await nocturne.addHost('other-1'),
  ];
  await nocturne.ok(
    nocturne.admin.put(`/v1/objects/${site.id}/grants/${responsible.id}`, { rights: ['read'] }),
  );
  const owner = await nocturne.addUser(['manage-operators'], { [own.id]: ['read'], [ROOT_ID]: ['read'] });
  const calls = [
    tell('Disk full', { object: own.name }),
    tell(`Caused by ${other.name}`, { object: own.name }),
  ];
  const { tag } = nocturne.script(
    replies(
      { calls },
      { calls: [ssh(other.name, 'uptime')] },
      { calls: [tell('Its peer is busy', { object: own.name })] },
      finish('Told them.'),
    ),
  );
  const { id } = await nocturne.ok(
    owner.post('/v1/operators', { name: 'watch', personaPrompt: tag, enabled: false }),
  );
  await nocturne.ok(nocturne.admin.delete(`/v1/objects/${ROOT_ID}/grants/${owner.id}`));
  await nocturne.ok(nocturne.admin.patch(`/v1/operators/${id}`, { enabled: true }));

  await eventually(async () => (await titlesOf()).includes('Its peer is busy'));
  expect(await titlesOf()).toContain('Caused by other-1');
  expect(await titlesOf(owner)).toEqual([]);
  expect(await titlesOf(responsible)).toEqual(Array(2).fill('An operator has a message about own-1'));
});

test('a model sends a notice only with approval, and it survives kill -9 under the same id', async () => {
  const channel = await addChannel('direct', []);
  const narrow = await nocturne.addUser(['approve']);
  channel.answer = () => new Promise(() => {});
  const send = call('send-notification', { channel: 'direct', title: 'Maintenance is over' });
  const task = await nocturne.task(
    replies({ calls: [call('load-skill', { name: 'notifications' })] }, { calls: [send] }),
  );
  const approval = await task.approval();
  expect((await nocturne.admin.get('/v1/channels/direct/deliveries')).body.items).toEqual([]);
  expect(await inboxOf(narrow)).toEqual([]);

  await nocturne.approve(approval);
  await eventually(() => channel.requests[0]);
  await nocturne.kill();
  channel.answer = () => ({ status: 200 });
  await nocturne.start();
  await eventually(async () => (await nocturne.admin.get('/v1/channels/direct')).body.lastSentAt);
  expect(channel.titles()).toEqual(['Maintenance is over', 'Maintenance is over']);
  expect(channel.requests[1].raw).toBe(channel.requests[0].raw);
});

test('the heartbeat starts as soon as its URL is set', async () => {
  const receiver = await startReceiver();
  const { path } = await nocturne.withSetting('Heartbeat.Url', receiver.url, () =>
    eventually(() => receiver.requests[0]),
  );
  expect(path).toBe('/hooks/private-path');
});
