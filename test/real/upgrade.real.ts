import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ADD_NTP, changeTools } from '../changes/support';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, finish, type Nocturne, replies, ssh, startNocturne } from '../support/nocturne';
import { buildRelease, INSTALL_MS } from './install';

const ROOT = join(__dirname, '../..');
const RESTART = 'sudo systemctl restart nginx';
/** Long enough for the upgrade to happen first, also on a busy machine. */
const WAIT_SECONDS = 60;
jest.setTimeout(5 * 60_000);

let release: string;
let nocturne: Nocturne;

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

test('work that waited under 0.1.0 goes on to its end after the upgrade, and each write is sent once', async () => {
  const { admin, ok } = nocturne;
  const migrationsIn = (folder: string) => readdirSync(join(folder, 'core/store/migrations'));
  expect(migrationsIn(ROOT).length).toBeGreaterThan(migrationsIn(release).length);

  const host = await nocturne.addHost();
  const task = await nocturne.task(replies({ calls: [ssh(host.name, RESTART)] }));
  const approval = await task.approval();

  const chat = await openChat(
    nocturne,
    replies({ calls: [call('ask-user-confirmation', { question: 'Go on?' })] }),
  );
  const turn = await chat.send();
  const question = await turn.question();

  const operator = nocturne.script(() => finish('Quiet.'));
  const pace = { minInterval: WAIT_SECONDS, maxInterval: WAIT_SECONDS };
  const { id: operatorId } = await ok(
    admin.post('/v1/operators', { name: operator.tag, enabled: true, ...pace }),
  );
  const completedIterations = async () =>
    (await workflowsWhere(`NocturneOperator = ${operatorId} AND NocturneOutcome = 'completed'`)).length;
  await eventually(async () => (await completedIterations()) === 1);

  const { addRouter, approved } = changeTools(nocturne);
  const router = await addRouter('ios');
  const [from, until] = [WAIT_SECONDS, 3600].map((seconds) =>
    new Date(Date.now() + seconds * 1000).toISOString(),
  );
  const change = await approved([router], { ...ADD_NTP.ios, window: { from, until } });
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

  expect(await nocturne.kill('SIGINT')).toBe(0);
  const [command] = ADD_NTP.ios.commands;
  expect([host.server.executed, router.times(command), operator.requests.length]).toEqual([[], 0, 1]);
  await nocturne.start();

  await nocturne.approve(approval);
  await ok(admin.post(`/v1/questions/${question.id}/answer`, { answer: question.options[0] }));
  await task.until('completed');
  expect((await turn.ended()).state).toBe('completed');
  await eventually(async () => (await change.get()).state === 'completed', 2 * WAIT_SECONDS * 1000);
  await eventually(async () => (await completedIterations()) >= 2, 2 * WAIT_SECONDS * 1000);

  expect(host.server.executed).toEqual([RESTART]);
  expect(router.times(command)).toBe(1);
  expect([task.requests.length, chat.requests.length]).toEqual([2, 2]);
  expect(await runningOnOldQueue()).toEqual([]);
  expect(nocturne.log()).not.toMatch(/nondeterminism|an activity failed/i);
  expect((await chat.say('And now?')).state).toBe('completed');
});
