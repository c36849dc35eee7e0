import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { raiseAlarms } from '../../core/estate/alarms';
import { currentCursor, newMajorAlarmsBelow } from '../../core/estate/digest';
import { quarantineRestored } from '../../features/backup/quarantine';
import { handOverUncleared } from '../../features/playbooks/alarms';
import { suspendLapsed } from '../../features/playbooks/states';
import { ok, RESTART, useInstallation } from '../rights/support';
import { PLAN, playbookTools } from './support';

const site = useInstallation();
const { addHost, alert, carryOut, approve, follow, create, active } = playbookTools(site);
type Host = Awaited<ReturnType<typeof addHost>>;
type Playbook = Awaited<ReturnType<typeof create>>;

const setKillSwitch = (value: boolean) => ok(site.admin.put('/v1/settings/AIOperator.Enabled', { value }));
const setPolicy = ({ id }: Host, policy: object) =>
  ok(site.admin.put(`/v1/objects/${id}/change-policy`, policy));
const addApprover = ({ id }: Host) =>
  site.asUser({ rights: ['approve', 'use-assistant'], grants: { control: [id] } });
const wakesOperators = async (since: string) =>
  (await newMajorAlarmsBelow(site.db, (await loadActor(site.db, OPERATOR_ACCOUNT_ID))!, since)).get(1);

afterEach(() => setKillSwitch(true));

test("it does nothing until approved, and then fixes only its alarm's node, once", async () => {
  const [web, other, stranger] = [await addHost(), await addHost(), await addHost()];
  const playbook = await create([web, other]);
  const { command } = await ok(site.admin.get(`/v1/approvals/${playbook.approvalId}`));
  for (const part of [
    'WITHOUT ASKING',
    '    nginx is down',
    `${web.name}, ${other.name}`,
    '10 runs',
    `    ${RESTART}`,
  ])
    expect(command).toContain(part);
  expect(command).not.toMatch(/Wave|As soon as/);
  await alert(other);
  expect([await playbook.settle(), (await playbook.get()).state]).toEqual([[], 'awaiting-approval']);

  await approve(playbook.approvalId);
  const since = await currentCursor(site.db);
  await alert(web, 'nginx is down; $(touch /tmp/x)', 'same');
  await alert(web, 'nginx is down; $(touch /tmp/x)', 'same');
  expect(await playbook.settle()).toEqual(['fixed']);
  expect(await wakesOperators(since)).toBeUndefined();
  await alert(stranger);
  await alert(other, 'the disk is full');
  await raiseAlarms(site.db, [
    { key: 'forged', source: 'rule', objectId: other.id, severity: 'major', message: 'nginx is down' },
  ]);
  expect(await playbook.settle()).toEqual(['fixed']);

  expect([web, other, stranger].map(({ nginx }) => nginx.restarts)).toEqual([1, 0, 0]);
  expect(web.server.commands.join()).not.toContain('touch');
  const { items } = await ok(site.admin.get(`/v1/audit?objectId=${web.id}&class=write`));
  expect(items[0]).toMatchObject({
    operation: 'submit-change',
    approvalId: playbook.approvalId,
    approver: 'admin',
  });
});

test('two playbooks that match one alarm make one run', async () => {
  const web = await addHost();
  const [first, second] = [await active([web], { preChecks: [] }), await active([web], { preChecks: [] })];
  await alert(web);
  expect([await second.settle(), await first.settle(), web.nginx.restarts]).toEqual([[], ['fixed'], 1]);
});

test('a failed pre-check sends nothing, uses up no run, and hands the alarm to the operators', async () => {
  const web = await addHost();
  const playbook = await active([web], { maxRunsPerDay: 1 });
  const operator = await site.wakeOperator(
    (await ok(site.admin.post('/v1/operators', { name: 'watch', enabled: true }))).id,
  );
  const propose = async () =>
    (await operator.call('execute-ssh-command', { node: web.id, command: RESTART })).status;
  web.nginx.up = true;
  const alarm = await alert(web);
  await playbook.start();
  expect(await propose()).toBe('blocked');

  const since = await currentCursor(site.db);
  expect([await playbook.settle(), web.nginx.restarts]).toEqual([['not-sent'], 0]);
  expect([await wakesOperators(since), await propose()]).toEqual([alarm.id, 'proposed']);
  expect((await ok(site.admin.get(`/v1/alarms/${alarm.id}`))).comments[0].text).toContain(
    'A pre-check failed',
  );

  web.nginx.up = false;
  const next = await alert(web);
  expect(await playbook.settle()).toEqual(['not-sent', 'fixed']);
  // The monitor never clears this one.
  await site.db
    .run`update playbook_runs set ended_at = now() - interval '6 minutes' where alarm_id = ${next.id}`;
  const fixedAt = await currentCursor(site.db);
  await handOverUncleared(site.db);
  expect(await wakesOperators(fixedAt)).toBe(next.id);
});

test('a burst keeps to the limits, and the alarm past the limit suspends it and pages once', async () => {
  const hosts = [await addHost(), await addHost(), await addHost(), await addHost(), await addHost()];
  const playbook = await active(hosts, { maxRunsPerDay: 3, maxNodesAtOnce: 2 });
  for (const host of hosts) await alert(host);
  expect(await playbook.start()).toHaveLength(2);
  expect(await playbook.settle()).toEqual(['fixed', 'fixed', 'fixed', 'held-back', 'held-back']);
  expect(await playbook.get()).toMatchObject({ state: 'suspended', runsToday: 3 });
  expect(await playbook.pages()).toEqual([expect.stringMatching(/limit of 3 runs.*nginx is down/s)]);

  // A new approval does not reset the count.
  await approve((await ok(site.admin.post(`${playbook.path}/submit`))).approvalId);
  await alert(hosts[4]);
  expect((await playbook.settle()).at(-1)).toBe('held-back');
  expect(hosts.map(({ nginx }) => nginx.restarts)).toEqual([1, 1, 1, 0, 0]);
});

test('the cool-down is for each node', async () => {
  const [web, other] = [await addHost(), await addHost()];
  const playbook = await active([web, other], { cooldownSeconds: 60, preChecks: [] });
  for (const host of [web, web, other]) await alert(host);
  expect(await playbook.settle()).toEqual(['fixed', 'held-back', 'fixed']);
});

test.each<[string, (web: Host) => unknown]>([
  ['a failed post-check', (web) => Object.assign(web.nginx, { restartWorks: false })],
  ['an unknown outcome', (web) => web.server.inject({ kind: 'drop-after', match: 'restart' })],
])(
  '%s suspends it and pages',
  async (_, sabotage) => {
    const web = await addHost();
    const playbook = await active([web], { rollback: ['sudo systemctl stop nginx'] });
    sabotage(web);
    await alert(web);
    await alert(web);
    expect([await playbook.settle(), web.nginx.restarts]).toEqual([['failed', 'held-back'], 1]);
    expect([(await playbook.get()).state, (await playbook.pages()).length]).toEqual(['suspended', 1]);
  },
  60_000,
);

const OBSTACLES: [
  string,
  RegExp,
  (web: Host, playbook: Playbook, approver: { id: number }) => Promise<unknown>,
][] = [
  ['the kill switch', /kill switch/, () => setKillSwitch(false)],
  [
    'a freeze',
    /freeze "Sale"/,
    (web) =>
      setPolicy(web, {
        freezes: [{ name: 'Sale', from: '2020-01-01T00:00:00Z', until: '2099-01-01T00:00:00Z' }],
      }),
  ],
  [
    'maintenance',
    /maintenance/,
    ({ id }) => ok(site.admin.post('/v1/maintenance', { object: id, reason: 'Work', minutes: 5 })),
  ],
  ['a stricter policy', /change policy/, (web) => setPolicy(web, { secondApprover: true })],
  [
    "the approver's loss of the right",
    /approver/,
    (_web, _playbook, { id }) => ok(site.admin.patch(`/v1/users/${id}`, { rights: ['use-assistant'] })),
  ],
  [
    'a new address',
    /address/,
    ({ id }) => ok(site.admin.patch(`/v1/objects/${id}`, { address: '127.0.0.2' })),
  ],
  [
    'its expiry',
    /expired/,
    (_, { id }) => site.db.run`update playbooks set expires_at = now() where id = ${id}`,
  ],
  ['an edit', /no longer active|edited/, (_, { path, body }) => ok(site.admin.put(path, body))],
  ['a suspension', /no longer active|suspended/, (_, { path }) => ok(site.admin.post(`${path}/suspend`))],
  [
    'a stored limit that differs from the approved one',
    /no longer what was approved/,
    (_, { id }) => site.db.run`update playbooks set max_runs_per_day = 99 where id = ${id}`,
  ],
  [
    'a person who has taken the alarm',
    /acknowledged/,
    ({ id }) => site.db.run`update alarms set state = 'acknowledged' where object_id = ${id}`,
  ],
];

test.each(OBSTACLES)('%s stops a run between its pre-checks and its write', async (_, why, obstruct) => {
  const web = await addHost();
  const approver = await addApprover(web);
  const playbook = await active([web], {}, approver);
  await alert(web);
  await carryOut((await playbook.start())[0].changeId, 'apply');
  await obstruct(web, playbook, approver);
  expect([await playbook.settle(), web.nginx.restarts]).toEqual([['not-sent'], 0]);
  expect((await playbook.runs())[0].reason).toMatch(why);
});

test.each(OBSTACLES.slice(0, 5))('%s keeps a run from starting', async (_, why, obstruct) => {
  const web = await addHost();
  const approver = await addApprover(web);
  const playbook = await active([web], {}, approver);
  await obstruct(web, playbook, approver);
  await alert(web);
  expect([await playbook.settle(), web.server.commands]).toEqual([['held-back'], []]);
  expect((await playbook.runs())[0].reason).toMatch(why);
});

test('a run that has sent its fix is not rolled back because its alarm clears', async () => {
  const web = await addHost();
  const playbook = await active([web]);
  const alarm = await alert(web);
  await carryOut((await playbook.start())[0].changeId, 'verify');
  await alarm.clear();
  expect(await playbook.settle()).toEqual(['fixed']);
});

test('it needs the ticket and the second approver that any change needs, and ends with the token that approved it', async () => {
  const web = await addHost();
  await setPolicy(web, { requireTicket: true, secondApprover: true });
  const playbook = await create([web]);
  const path = `/v1/approvals/${playbook.approvalId}/approve`;
  expect((await site.admin.post(path)).status).toBe(400);
  await ok(site.admin.post(path, { ticket: 'CHG-1' }));
  expect((await playbook.get()).state).toBe('awaiting-approval');
  const second = await addApprover(web);
  await approve(playbook.approvalId, await site.tokenOf(second));
  expect((await playbook.get()).state).toBe('active');

  await ok(second.delete(`/v1/tokens/${(await ok(second.get('/v1/tokens'))).items[0].id}`));
  await suspendLapsed(site.db);
  expect(await playbook.pages()).toEqual([expect.stringContaining('token that approved it was revoked')]);
});

test('an edit withdraws the approval that was asked for the old text', async () => {
  const playbook = await create([await addHost()]);
  const { approvalId } = await ok(site.admin.put(playbook.path, { ...playbook.body, maxRunsPerDay: 99 }));
  expect((await site.admin.post(`/v1/approvals/${playbook.approvalId}/approve`)).status).toBe(409);
  expect((await ok(site.admin.get(`/v1/approvals/${approvalId}`))).command).toContain('99 runs');
});

test('watching needs no approval, sends nothing, and leaves the alarm to the operators', async () => {
  const web = await addHost();
  const playbook = await create([web], { watchOnly: true, maxRunsPerDay: 1 });
  const since = await currentCursor(site.db);
  await alert(web);
  await alert(web);
  expect([playbook.approvalId, await playbook.settle(), web.server.commands]).toEqual([
    null,
    ['would-run', 'held-back'],
    [],
  ]);
  expect(await wakesOperators(since)).toBeDefined();
  expect([(await playbook.get()).state, await playbook.pages()]).toEqual(['watching', []]);
});

test('a model drafts one, and a person must approve it', async () => {
  const web = await addHost();
  const task = await site.startTask(site.admin);
  const { id } = JSON.parse((await task.call('draft-playbook', { ...PLAN, nodes: [web.name] })).result);
  const { approvalId } = await task.call('submit-playbook', { id });
  expect((await follow(id).get()).state).toBe('awaiting-approval');
  await ok(site.admin.post(`/v1/approvals/${approvalId}/approve`));
  expect((await task.proceed()).result).toContain('is active');
  await alert(web);
  expect(await follow(id).settle()).toEqual(['fixed']);
});

test.each([
  [403, 'no approval can allow it', { commands: ['rm -rf /'] }],
  [400, 'forge', { trigger: { alarm: 'x', source: 'rule' }, preChecks: [] }],
  [400, 'forge', { trigger: { alarm: 'x', source: 'rule' }, preChecks: PLAN.postChecks }],
  [400, 'RE2', { trigger: { alarm: '(?=x)' } }],
  [400, 'expiresAt', { expiresAt: '2020-01-01T00:00:00Z' }],
  [400, 'maxRunsPerDay', { maxRunsPerDay: 0 }],
])('a bad playbook gets %i (%s), and nothing is stored', async (status, words, fields) => {
  const web = await addHost();
  const reply = await site.admin.post('/v1/playbooks', { ...PLAN, nodes: [web.id], ...fields });
  expect([reply.status, JSON.stringify(reply.body)]).toEqual([status, expect.stringContaining(words)]);
  expect((await ok(site.admin.get(`/v1/playbooks?node=${web.id}`))).items).toEqual([]);
});

// This comes last, because a restore voids every approval. It also ends the sessions, which the test puts back.
test('a restore suspends it, and a run that was about to send never does', async () => {
  const web = await addHost();
  const playbook = await active([web]);
  await alert(web);
  const [{ changeId }] = await playbook.start();
  await carryOut(changeId, 'apply');
  await site.db.run`create table kept as select * from tokens where kind = 'session'`;
  await site.db.run`insert into restores (epoch, backup_taken_at) values ('test', now())`;
  await quarantineRestored(site.db);
  await site.db.run`insert into tokens overriding system value select * from kept`;

  expect((await playbook.get()).state).toBe('suspended');
  await carryOut(changeId);
  expect([await playbook.settle(), web.nginx.restarts]).toEqual([['failed'], 0]);
  await suspendLapsed(site.db);
  expect(await playbook.pages()).toEqual([expect.stringContaining('restore')]);
});
