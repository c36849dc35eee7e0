import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { changeTools, contains } from '../changes/support';
import { assistantAt } from '../mcp/support';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { command } from './support';

const nocturne = useNocturne();
const folder = mkdtempSync(join(tmpdir(), 'nocturne-backup-'));
const file = join(folder, 'night.backup');
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const RESTART = 'sudo systemctl restart nginx';
const logIn = async (username: string) =>
  clientFor(
    nocturne.url,
    (await clientFor(nocturne.url).post('/v1/login', { username, password: ADMIN_PASSWORD })).body.token,
  );

/** An approved change to one host, whose commands get no answer. */
async function changing(name: string, fields = {}) {
  const host = await nocturne.addHost(name);
  host.server.inject({ kind: 'hang', match: 'restart' });
  const plan = {
    commands: [RESTART],
    rollback: ['sudo systemctl start nginx'],
    postChecks: [contains('uptime', 'load')],
  };
  const change = await changeTools(nocturne).approved([host], { ...plan, title: name, ...fields });
  return { ...change, writes: () => host.server.executed.filter((line) => line.includes('systemctl')) };
}

/** Work at every stage as the backup is taken. It then goes on, and is put back under a worker that is frozen. */
async function backUpAndRestore() {
  const { db, env, ok } = nocturne;
  const restarting = async (name: string, fields = {}) => {
    const { server } = await nocturne.addHost(name);
    if (name === 'sent') server.inject({ kind: 'hang', match: 'restart' });
    const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }), {
      description: name,
      ...fields,
    });
    return { ...task, server };
  };
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString();
  const [asking, approved, sent, due, nightly, later] = await Promise.all([
    restarting('asking'),
    restarting('approved'),
    restarting('sent'),
    restarting('due', { startAt: tomorrow }),
    restarting('nightly', { startAt: tomorrow, intervalSeconds: 86_400 }),
    restarting('later', { startAt: tomorrow }),
  ]);
  const window = { from: tomorrow, until: new Date(Date.now() + 90_000_000).toISOString() };
  const [begun, planned] = await Promise.all([changing('begun'), changing('planned', { window })]);
  await planned.until(({ state }) => state === 'scheduled');
  await begun.until(() => begun.writes().length === 1);
  const outside = await nocturne.addHost('outside');
  const assistant = await assistantAt(`${nocturne.url}/mcp`, nocturne.admin.token!);
  await assistant.call('execute-ssh-command', { node: 'outside', command: RESTART });
  const stranger = await nocturne.addUser(['use-assistant']);
  await ok(nocturne.admin.post('/v1/intake/logs', ['Logs are kept in partitions.']));
  await nocturne.approve(await sent.approval());
  await eventually(() => sent.server.executed.length === 1);
  const [pending, given] = [await asking.approval(), await approved.approval()];
  // With no wake, these stay as they are in the instant before a worker acts on them.
  await db.run`
    update approvals set state = 'approved', decider_id = requester_id, decided_at = now() where id = ${given.id}`;
  await db.run`update tasks set due_at = now() where id in (${due.id}, ${nightly.id})`;
  await db.run`insert into configuration_modes values (${stranger.id}, now() + '1 hour')`;
  await db.run`insert into events (name, severity, message, xid) values ('FROM_AFAR', 'normal', '', '4000000000')`;

  expect(await command(['backup', file], env)).toMatchObject({ code: 0 });

  await nocturne.approve(pending);
  await asking.until('completed');
  await ok(nocturne.admin.post(`/v1/tasks/${due.id}/run`));
  const askedSince = await due.approval();
  await nocturne.approve(askedSince);
  await due.until('completed');

  nocturne.signal('SIGSTOP');
  const restored = await command(['restore', file, '--replace', '--json'], env);
  nocturne.signal('SIGCONT');
  await eventually(() => nocturne.log().includes('was restored from a backup'));
  await nocturne.kill();
  await nocturne.start();
  const admin = await logIn('admin');
  return {
    asking,
    approved,
    sent,
    due,
    nightly,
    later,
    begun,
    planned,
    outside,
    stranger,
    askedSince,
    restored,
    admin,
  };
}

let world: Awaited<ReturnType<typeof backUpAndRestore>>;
beforeAll(async () => {
  world = await backUpAndRestore();
}, 120_000);

const get = (path: string) => nocturne.ok(world.admin.get(path));
const holdOn = async (description: string) =>
  (await get('/v1/holds')).items.find((hold) => hold.description === description);
const reaches = (task: { id: number }, state: string) =>
  eventually(async () => (await get(`/v1/tasks/${task.id}`)).state === state);
const nextApproval = () => eventually(async () => (await get('/v1/approvals?state=pending')).items[0]);
const asAdmin = (...args: string[]) =>
  command(args, { NOCTURNE_URL: nocturne.url, NOCTURNE_TOKEN: world.admin.token });

test('the backup is private, and the restore says what it has stopped', () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(JSON.parse(world.restored.output)).toMatchObject({
    held: 8,
    approvalsVoided: 4,
    outcomesUnknown: 2,
  });
});

test('approvals are void, the sent write is unknown, and logins and configuration mode have ended', async () => {
  const approvals = (await get('/v1/approvals')).items.map(({ targets, state }) => [targets[0].name, state]);
  expect(Object.fromEntries(approvals)).toEqual({
    asking: 'withdrawn',
    approved: 'withdrawn',
    sent: 'approved',
    begun: 'approved',
    planned: 'withdrawn',
    outside: 'withdrawn',
  });
  expect((await get('/v1/ledger')).items.map(({ state }) => state)).toEqual(['unknown', 'unknown']);
  expect((await nocturne.admin.get('/v1/status')).status).toBe(401);
  expect(await nocturne.db.all`select from configuration_modes`).toEqual([]);
  expect(
    await nocturne.db.all`select from events where not pg_visible_in_snapshot(xid, pg_current_snapshot())`,
  ).toEqual([]);
});

test('unfinished and due work is held, for its owner and the admins alone, and they are told', async () => {
  const { output } = await asAdmin('hold', 'list', '--json');
  const holds = JSON.parse(output);
  expect(Object.fromEntries(holds.map(({ description, voided }) => [description, voided]))).toMatchObject({
    asking: [`On asking: ${RESTART}`],
    approved: [`On approved: ${RESTART}`],
    sent: [`On sent: ${RESTART}`],
    due: [],
    nightly: [],
    'A call over MCP': [`On outside: ${RESTART}`],
  });
  expect((await get('/v1/messages')).items).toContainEqual(
    expect.objectContaining({ title: 'Restored from a backup: 8 runs and tasks held', link: '/holds' }),
  );
  await Promise.all([reaches(world.due, 'paused'), reaches(world.later, 'scheduled')]);

  const stranger = await logIn(world.stranger.name);
  expect((await stranger.get('/v1/holds')).body.items).toEqual([]);
  expect((await stranger.post('/v1/holds/release', { ids: [holds[0].id] })).status).toBe(404);
});

test('a held run stays still when woken, in the new epoch or the old', async () => {
  const { runId } = await holdOn('approved');
  const { workflowId } = await get(`/v1/runs/${runId}`);
  expect(workflowId).toMatch(new RegExp(`^run-${runId}@[0-9a-f]{8}$`));
  await nocturne.temporal.workflow.getHandle(`run-${runId}`).signal('wake');
  await nocturne.db
    .run`insert into outbox (workflow, subject_id) values ('run', ${runId}), ('task', ${world.due.id})`;

  // New work runs meanwhile, on the id of a run that the old epoch has used.
  const { tag } = nocturne.script(replies({ calls: [ssh('later', 'uptime')] }));
  const fresh = await nocturne.ok(world.admin.post('/v1/tasks', { prompt: tag }));
  await reaches(fresh, 'completed');
  expect((await get(`/v1/tasks/${fresh.id}`)).runs[0].id).toBe(world.askedSince.runId);
  expect(world.later.server.executed).toEqual(['uptime']);

  const { events } = await eventually(() => nocturne.temporal.workflow.getHandle(workflowId).fetchHistory());
  expect(events!.filter((event) => event.activityTaskScheduledEventAttributes)).toEqual([]);
  expect((await get('/v1/approvals?state=pending')).items).toEqual([]);
  expect((await get(`/v1/tasks/${world.due.id}`)).runs).toEqual([]);
});

describeInBrowser('the console', () => {
  const browser = useBrowser();

  test('leads to the held work, and shows what may have run since', async () => {
    const page = await browser.open(`${nocturne.url}/runs/${(await holdOn('asking')).runId}`);
    await page.getByText('This run is held').waitFor();
    await page.getByRole('link', { name: '8 held' }).click();
    await page.getByText(`On asking: ${RESTART}`).waitFor();
    await expectAccessible(page);
  });
});

test.each(['asking', 'due'] as const)(
  'once released, the %s task asks again, with a warning',
  async (name) => {
    expect(await asAdmin('hold', 'release', String((await holdOn(name)).id))).toEqual({
      code: 0,
      output: 'Released 1 hold.\n',
    });
    const approval = await nextApproval();
    expect(approval.warnings).toEqual([expect.stringContaining('may already have been made')]);
    // No notification from after the backup can name it.
    expect(approval.id).toBeGreaterThan(world.askedSince.id);
    await nocturne.ok(world.admin.post(`/v1/approvals/${approval.id}/reject`));
    await reaches(world[name], 'completed');
  },
);

test('a change that had begun ends for a person to look at, and one that had not is asked for again', async () => {
  const { begun, planned } = world;
  await eventually(async () => (await get(begun.path)).state === 'needs-attention');
  expect(await nocturne.db.all`select from node_locks`).toEqual([]);
  expect((await get(planned.path)).state).toBe('awaiting-approval');

  const hold = (await get('/v1/holds')).items.find(({ voided }) => voided[0]?.startsWith('On planned'));
  await nocturne.ok(world.admin.post('/v1/holds/release', { ids: [hold.id] }));
  const approval = await nextApproval();
  expect(approval).toMatchObject({
    function: 'submit-change',
    warnings: [expect.stringContaining('backup')],
  });
  await nocturne.ok(world.admin.post(`/v1/approvals/${approval.id}/reject`));
  await eventually(async () => (await get(`/v1/runs/${hold.runId}`)).endedAt);
  expect([begun.writes(), planned.writes()]).toEqual([[RESTART], []]);
});

test('the model of a released run hears that the outcome of its write is unknown', async () => {
  await nocturne.ok(world.admin.post('/v1/holds/release', { ids: [(await holdOn('sent')).id] }));
  await reaches(world.sent, 'completed');
  expect(resultsIn(world.sent.requests.at(-1)!)[0]).toContain('may or may not have taken effect');
});

test('cancelling ends a run, and skips one turn of a schedule; in the end no write ran twice', async () => {
  expect(await asAdmin('hold', 'cancel', '--all')).toEqual({ code: 0, output: 'Cancelled 4 holds.\n' });
  await Promise.all([reaches(world.approved, 'cancelled'), reaches(world.nightly, 'scheduled')]);
  expect((await get('/v1/holds')).items).toEqual([]);

  const { asking, approved, sent, due, nightly, outside } = world;
  expect(outside.server.executed).toEqual([]);
  expect([asking, approved, sent, due, nightly].map(({ server }) => server.executed.length)).toEqual([
    1, 0, 1, 1, 0,
  ]);
});
