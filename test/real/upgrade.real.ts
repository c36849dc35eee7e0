import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { command as runCommand } from '../backup/support';
import { ADD_NTP, changeTools, contains } from '../changes/support';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, finish, type Nocturne, replies, ssh, startNocturne } from '../support/nocturne';
import { buildRelease, INSTALL_MS } from './install';

const ROOT = join(__dirname, '../..');
const RESTART = 'sudo systemctl restart nginx';
const PROPOSAL = 'sudo systemctl restart cron';
const PLANNED = 'sudo systemctl restart postgresql';
const LATE_SERVER = '192.0.2.99';
/** Long enough for the upgrade to happen first, also on a busy machine. */
const WAIT_SECONDS = 60;
jest.setTimeout(5 * 60_000);

type Records = Record<string, Record<string, unknown>>;

let release: string;
let nocturne: Nocturne;
/** What the first test leaves for the second. */
let released: { records: Records; host: Awaited<ReturnType<Nocturne['addHost']>>; taskId: number };

beforeAll(async () => {
  release = await buildRelease();
  nocturne = await startNocturne({ embedded: true, cli: join(release, 'dist/cli/main.js') });
}, INSTALL_MS);
afterAll(() => nocturne?.stop());

async function workflowsWhere(query: string): Promise<string[]> {
  const path = `/temporal/api/v1/namespaces/default/workflows?query=${encodeURIComponent(query)}`;
  const { executions = [] } = await nocturne.ok(nocturne.admin.get(path));
  return executions.map(({ execution }) => execution.workflowId);
}

const runningOnOldQueue = () => workflowsWhere("TaskQueue = 'nocturne' AND ExecutionStatus = 'Running'");

const inFolder = (name: string) => join(dirname(nocturne.env.NOCTURNE_CONFIG!), name);

/** One of each thing that people set up or write. */
async function addRecords(node: string) {
  const records = {
    users: { username: 'reader', rights: ['use-assistant'] },
    groups: { name: 'night' },
    credentials: { name: 'netops', username: 'ops', password: 'heron-gravel-17' },
    channels: {
      name: 'hook',
      enabled: false,
      destination: { kind: 'webhook', url: `${nocturne.url}/nowhere` },
    },
    'intake/generic': { name: 'Disk full', node, severity: 'minor' },
    'incidents/from-alarms': { alarmIds: [1] },
    assets: { name: node, object: node, properties: { model: 'R650' } },
    metrics: { node, name: 'load', origin: 'push' },
    documents: { title: 'Restarting nginx', text: 'Check the configuration first.' },
    agents: { name: 'triage', prompt: 'Find the cause.' },
    'saved-prompts': { name: 'load', promptText: 'What is the load?' },
  };
  for (const [path, body] of Object.entries(records))
    await nocturne.ok(nocturne.admin.post(`/v1/${path}`, body));
}

const LISTS =
  'objects users groups credentials channels alarms incidents assets metrics documents agents saved-prompts';
/** These move by themselves. */
const MOVING = /^(?:status|reachab|lastLogin|lastSeen|lastPoll)/;

/** By list and id, so that a newer version may add records and fields, but not lose or alter any. */
async function readRecords(client: Nocturne['admin']): Promise<Records> {
  const records: Records = {};
  for (const name of LISTS.split(' ')) {
    const { items } = await nocturne.ok(client.get(`/v1/${name}`));
    expect(items).not.toEqual([]);
    records[name] = Object.fromEntries(items.map((item) => [item.id, item]));
  }
  return JSON.parse(JSON.stringify(records), (key, value) => (MOVING.test(key) ? undefined : value));
}

test('work that waited under 0.1.0 goes on to its end after the upgrade, and each write is sent once', async () => {
  const { admin, ok } = nocturne;
  const migrationsIn = (folder: string) => readdirSync(join(folder, 'core/store/migrations'));
  expect(migrationsIn(ROOT).length).toBeGreaterThan(migrationsIn(release).length);

  const host = await nocturne.addHost();
  await addRecords(host.name);
  const task = await nocturne.task(replies({ calls: [ssh(host.name, RESTART)] }));
  const approval = await task.approval();

  const chat = await openChat(
    nocturne,
    replies({ calls: [call('ask-user-confirmation', { question: 'Go on?' })] }),
  );
  const turn = await chat.send();
  const question = await turn.question();

  const other = await nocturne.addHost();
  const propose = () =>
    operator.requests.length === 1 ? { calls: [ssh(other.name, PROPOSAL)] } : finish('Quiet.');
  const operator = nocturne.script(propose);
  const pace = { minInterval: WAIT_SECONDS, maxInterval: WAIT_SECONDS };
  const { id: operatorId } = await ok(
    admin.post('/v1/operators', { name: operator.tag, enabled: true, ...pace }),
  );
  const completedIterations = async () =>
    (await workflowsWhere(`NocturneOperator = ${operatorId} AND NocturneOutcome = 'completed'`)).length;
  await eventually(async () => (await completedIterations()) === 1);

  const proposal = (await admin.list('list-approvals')).find(({ command }) => command === PROPOSAL)!;
  nocturne.script(() => ({ text: 'It has been restarted.' }), PROPOSAL);

  const scheduled = nocturne.script(() => ({ text: 'Done.' }));
  await ok(admin.post('/v1/schedules', { prompt: scheduled.tag, when: `+${WAIT_SECONDS}s` }));

  const { addRouter, approved, draft } = changeTools(nocturne);
  const router = await addRouter('ios');
  const [from, until] = [WAIT_SECONDS, 3600].map((seconds) =>
    new Date(Date.now() + seconds * 1000).toISOString(),
  );
  const change = await approved([router], { ...ADD_NTP.ios, window: { from, until } });
  const planned = await nocturne.addHost();
  const undecided = await draft([planned], {
    commands: [PLANNED],
    rollback: [PLANNED],
    postChecks: [contains('uptime', 'load')],
  });
  await undecided.submit();
  const planApproval = await undecided.approval();

  // This one is applied, and its timer runs. Its check passes only after the upgrade.
  const armed = await addRouter('ios');
  const late = { postChecks: [contains('show ntp associations', LATE_SERVER)], settleSeconds: 240 };
  const settling = await approved([armed], { ...ADD_NTP.ios, ...late });
  await eventually(async () => (await settling.sent(armed)).includes('apply done'));

  const waiting = [
    `task-${task.id}`,
    `approval-${approval.id}`,
    `chat-${chat.id}`,
    `operator-${operatorId}`,
    `change-${change.id}`,
  ];
  await eventually(async () => {
    expect(await runningOnOldQueue()).toEqual(expect.arrayContaining(waiting));
    return true;
  });

  released = { records: await readRecords(admin), host, taskId: task.id };
  const backUp = ['backup', '--data', inFolder('data'), inFolder('released.backup')];
  expect(await runCommand(backUp, {}, join(release, 'dist/cli/main.js'))).toMatchObject({ code: 0 });

  expect(await nocturne.kill('SIGINT')).toBe(0);
  const [command] = ADD_NTP.ios.commands;
  expect([host.server.executed, router.times(command), scheduled.requests]).toEqual([[], 0, []]);
  expect(armed.state.timer).toBeDefined();
  await nocturne.start();
  expect(await readRecords(admin)).toMatchObject(released.records);

  armed.state.running.ntpServers.push(LATE_SERVER);
  for (const each of [approval, proposal, planApproval]) await nocturne.approve(each);
  await ok(admin.post(`/v1/questions/${question.id}/answer`, { answer: question.options[0] }));
  await task.until('completed');
  expect((await turn.ended()).state).toBe('completed');
  await eventually(async () => (await change.get()).state === 'completed', 2 * WAIT_SECONDS * 1000);
  await eventually(async () => (await completedIterations()) >= 2, 2 * WAIT_SECONDS * 1000);
  await eventually(() => scheduled.requests.length === 1, WAIT_SECONDS * 1000);
  expect([(await undecided.ended()).state, (await settling.ended()).state]).toEqual([
    'completed',
    'completed',
  ]);

  expect(host.server.executed).toEqual([RESTART]);
  expect(other.server.executed).toEqual([PROPOSAL]);
  expect(planned.server.executed.filter((line) => line !== 'uptime')).toEqual([PLANNED]);
  expect([router.times(command), armed.times(command), armed.state.timer]).toEqual([1, 1, undefined]);
  expect([task.requests.length, chat.requests.length]).toEqual([2, 2]);
  expect(await runningOnOldQueue()).toEqual([]);
  expect(nocturne.log()).not.toMatch(/nondeterminism|an activity failed/i);
  expect((await chat.say('And now?')).state).toBe('completed');
});

test('a backup that 0.1.0 took restores into a new folder, and its waiting work goes on once it is released', async () => {
  const { records, host, taskId } = released;
  await nocturne.kill('SIGINT');
  rmSync(inFolder('data'), { recursive: true });
  const restore = ['restore', '--data', inFolder('data'), inFolder('released.backup')];
  expect(await runCommand(restore)).toMatchObject({ code: 0 });
  await nocturne.start();
  const login = { username: 'admin', password: ADMIN_PASSWORD };
  const admin = clientFor(nocturne.url, (await clientFor(nocturne.url).call('login', login)).token);
  expect(await readRecords(admin)).toMatchObject(records);

  // The write was sent after the backup, so it must be asked for again.
  const ids = (await admin.list('list-holds')).map(({ id }) => id);
  await nocturne.ok(admin.post('/v1/holds/release', { ids }));
  const approval = await eventually(async () =>
    (await admin.list('list-approvals', { state: 'pending' })).find(({ command }) => command === RESTART),
  );
  expect(host.server.executed).toEqual([RESTART]);
  await nocturne.approve(approval, admin);
  await eventually(async () => (await admin.call('get-task', { id: taskId })).state === 'completed');
  expect(host.server.executed).toEqual([RESTART, RESTART]);
});
