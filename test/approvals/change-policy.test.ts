import { eventually } from '../support/eventually';
import { replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString();

/** A node two containers below the policy. */
async function governedBy(policy: object) {
  const { ok, admin } = nocturne;
  const site = await ok(admin.post('/v1/objects', { class: 'container', name: `site-${Math.random()}` }));
  const rack = await ok(admin.post('/v1/objects', { class: 'container', name: 'rack', parentId: site.id }));
  const node = await nocturne.addHost(undefined, { parentId: rack.id });
  const setPolicy = (next: object) => ok(admin.put(`/v1/objects/${site.id}/change-policy`, next));
  await setPolicy(policy);
  const restart = () =>
    nocturne.task(replies({ calls: [ssh(node.name, 'uptime'), ssh(node.name, RESTART)] }));
  const audit = async () => (await admin.get(`/v1/audit?objectId=${node.id}&class=write`)).body.items[0];
  return { ...node, rack, setPolicy, restart, audit };
}

test.each([
  ['read-only', { readOnly: true }, /read-only/],
  [
    'a freeze',
    { freezes: [{ name: 'Year end', from: inMinutes(-5), until: inMinutes(60) }] },
    /freeze "Year end"/,
  ],
  [
    'a recurring freeze',
    { freezes: [{ name: 'Always', cron: '0 * * * *', minutes: 60, timezone: 'Asia/Kathmandu' }] },
    /freeze "Always"/,
  ],
])('%s blocks changes and leaves reads alone', async (_, policy, reason) => {
  const { restart, server } = await governedBy(policy);
  const task = await restart();
  await task.until('completed');
  expect(resultsIn(task.requests[1]!)[1]).toMatch(reason);
  expect(server.commands).toEqual(['uptime']);
});

test('a freeze that is over, or yet to come, blocks nothing', async () => {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const { restart, server } = await governedBy({
    freezes: [
      { name: 'Past', from: inMinutes(-9), until: inMinutes(-1) },
      { name: 'Later', cron: `0 ${hour} * * *`, minutes: 60 },
    ],
  });
  const task = await restart();
  await nocturne.approve(await task.approval());
  await task.until('completed');
  expect(server.commands).toContain(RESTART);
});

test('a policy that comes into force after the approval still stops the write, as it is about to be sent', async () => {
  const { restart, server, setPolicy, name } = await governedBy({});
  const go = server.inject({ kind: 'hang', match: 'stop cron' });
  const [ahead, task] = [
    await nocturne.task(replies({ calls: [ssh(name, 'sudo systemctl stop cron')] })),
    await restart(),
  ];
  const approval = await task.approval();
  await nocturne.approve(await ahead.approval());
  await eventually(() => server.executed.length === 2);
  await nocturne.approve(approval);
  await task.until('running');

  await setPolicy({ readOnly: true });
  go();
  await task.until('completed');
  expect(resultsIn(task.requests[1]!)[1]).toContain('status="blocked"');
  expect(server.commands).not.toContain(RESTART);
});

test('an emergency override lifts the policy below it, not the approval, and is audited and announced', async () => {
  const { restart, server, rack, setPolicy, audit } = await governedBy({});
  const task = await restart();
  const approval = await task.approval();
  await setPolicy({ readOnly: true, secondApprover: true });
  expect((await nocturne.admin.post(`/v1/approvals/${approval.id}/approve`)).status).toBe(409);

  await nocturne.ok(nocturne.admin.post(`/v1/objects/${rack.id}/override`, { reason: 'The shop is down' }));
  await nocturne.approve(approval);
  await task.until('completed');
  expect(server.commands).toContain(RESTART);
  expect((await audit()).details).toEqual({ override: 'The shop is down' });
  expect(await nocturne.db.column`select title from messages`).toContain(
    'admin lifted the change policy of rack for 60 minutes',
  );
});

test('a ticket and a second approver are demanded, and recorded', async () => {
  const { id, restart, server, audit } = await governedBy({ requireTicket: true, secondApprover: true });
  const second = await nocturne.addUser(['approve'], { [id]: ['control'] });
  const task = await restart();
  const approve = `/v1/approvals/${(await task.approval()).id}/approve`;

  expect((await nocturne.admin.post(approve)).body.reason).toMatch(/^ticket:/);
  expect((await nocturne.admin.post(approve, { ticket: 'CHG-7' })).body).toMatchObject({
    state: 'pending',
    firstApprover: 'admin',
  });
  expect((await nocturne.admin.post(approve)).status).toBe(409);
  expect(server.commands).toEqual(['uptime']);

  expect((await second.post(approve)).body.state).toBe('approved');
  await task.until('completed');
  expect(await audit()).toMatchObject({
    approver: `admin, ${second.name}`,
    details: { ticket: 'CHG-7' },
    result: 'done',
  });
});

test.each([
  [{ name: 'x', cron: '0 2', minutes: 5 }],
  [{ name: 'x', cron: '0 2 * * *', minutes: 5, timezone: 'Mars' }],
  [{ name: 'x', from: inMinutes(5), until: inMinutes(1) }],
])('the freeze %j is refused', async (freeze) => {
  const { status, body } = await nocturne.admin.put('/v1/objects/1/change-policy', { freezes: [freeze] });
  expect([status, body.reason]).toEqual([400, expect.stringMatching(/^freezes\.0/)]);
});
