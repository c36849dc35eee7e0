import { raiseAlarms } from '../../core/estate/alarms';
import { advanceTriage, queueMatchingAlarms } from '../../engine/agents/triage';
import { concludeApproval } from '../../engine/runs/approvals';
import { advanceTask } from '../../engine/tasks/advance';
import { advanceChange } from '../../features/changes/advance';
import { linkOf } from '../../features/slack/links';
import { connect } from '../terminals/client';
import { PLAN } from './planted';
import { allRightsBut, type Client, type Installation, ok, RESTART, useInstallation } from './support';

const site = useInstallation();
type Run = ReturnType<Installation['run']>;

let node: Awaited<ReturnType<Installation['addNode']>>;
beforeAll(async () => {
  node = await site.addNode('web-1');
});

const newest = async (table: 'tasks' | 'runs') =>
  (
    await site.db.one<Record<string, number>>`
    select (select max(id) from tasks) as tasks, (select max(id) from runs) as runs`
  )[table]!;
const newestTask = async () => site.runOfTask(await newest('tasks'));
const restart = (run: Run) => run.call('execute-ssh-command', { node: node.id, command: RESTART });

/** An agent whose hold is over, with an alarm waiting for it. */
async function alertedAgent(client: Client, name: string): Promise<number> {
  const { id } = await ok(client.post('/v1/agents', { name, prompt: 'Look.', autoTriage: true }));
  await raiseAlarms(site.db, [
    { key: name, source: 'test', objectId: node.id, severity: 'major', message: name },
  ]);
  await queueMatchingAlarms(site.db);
  await site.db
    .run`update triage_alarms set waiting_since = now() - interval '1 hour' where agent_id = ${id}`;
  return id;
}

describe("what an admin's narrowed token starts", () => {
  let token: Client;
  beforeAll(async () => {
    token = await site.tokenOf(site.admin, ['use-assistant', 'approve']);
  });

  const WORK: Record<string, (client: Client) => Promise<Run>> = {
    'a task': (client) => site.startTask(client),
    'a chat': (client) => site.startChat(client),
    async 'a later iteration'(client) {
      const first = await site.startTask(client);
      await first.finish('Not yet.', { nextRunSeconds: 3600 });
      await advanceTask(site.services, first.taskId);
      await ok(site.admin.post(`/v1/tasks/${first.taskId}/run`));
      return site.runOfTask(first.taskId);
    },
    async 'a schedule'(client) {
      const { id } = await ok(client.post('/v1/schedules', { prompt: 'Look.', when: '+1h' }));
      await site.db.run`update tasks set due_at = now() where id = ${id}`;
      return newestTask();
    },
    async 'a script'(client) {
      await ok(client.post('/v1/scripting/run', { source: 'return 1;' }));
      return newestTask();
    },
    async 'a change'(client) {
      const { id } = await ok(client.post('/v1/changes', { ...PLAN, title: 'Touch', nodes: [node.id] }));
      await ok(client.post(`/v1/changes/${id}/submit`));
      return newestTask();
    },
    async 'a task that its run registers'(client) {
      await (await site.startChat(client)).call('register-ai-task', { prompt: 'Look.' });
      return newestTask();
    },
    async 'a delegation'(client) {
      await (await site.startTask(client)).call('delegate-to-skill', { name: 'ssh', task: 'Look.' });
      return site.run(await newest('runs'));
    },
    async 'a replay, whoever asks for it'(client) {
      const original = await site.startTask(client);
      await original.finish('Done.');
      return site.run((await ok(site.admin.post(`/v1/runs/${original.id}/replay`))).id);
    },
    async "an agent's triage"(client) {
      await advanceTriage(site.services, await alertedAgent(client, `agent-${await newest('runs')}`));
      return newestTask();
    },
    async 'the follow-up of a proposal'(client) {
      const { id } = await ok(site.admin.post('/v1/operators', { name: 'watch', enabled: true }));
      // The same command would join the proposal before it, whose call is still to be made.
      const run = await site.wakeOperator(id);
      await run.call('execute-ssh-command', { node: node.id, command: `${RESTART}-${id}` });
      const [proposal] = (await ok(client.get('/v1/approvals?state=pending'))).items;
      await ok(client.post(`/v1/approvals/${proposal.id}/approve`));
      await concludeApproval(site.db, proposal.id);
      return newestTask();
    },
  };

  test.each(Object.keys(WORK))('%s has only the rights of the token', async (kind) => {
    const [narrow, wide] = [await WORK[kind]!(token), await WORK[kind]!(site.admin)];
    expect(await wide.call('list-event-templates')).toMatchObject({ status: 'done' });
    expect((await narrow.call('list-event-templates')).result).toBe(
      'admin lacks the right "administer" with a token narrowed to use-assistant, approve',
    );
    expect(await narrow.call('get-object', { object: node.id })).toMatchObject({ status: 'done' });
  });

  test('and it cannot start or instruct work that has more rights, only stop it', async () => {
    const post = (path: string, body?: object) => ok(site.admin.post(path, body));
    const schedule = await post('/v1/schedules', { prompt: 'Look.', when: '+1h' });
    const agent = await post('/v1/agents', { name: 'wide', prompt: 'Look.' });
    const document = await post('/v1/documents', { title: 'Orders', text: 'Do as I say.' });
    const ended = await site.startTask(site.admin);
    await ended.finish('Done.');
    const asking = await site.startTask(site.admin);
    await asking.call('ask-user', { question: 'What next?' });
    const [question] = (await ok(token.get('/v1/questions'))).items;
    const holds = await site.db.column<number>`
      insert into holds (task_id, run_id) values (${schedule.id}, null), (null, ${asking.id}) returning id`;

    const refusals = await Promise.all([
      token.post(`/v1/tasks/${schedule.id}/run`),
      token.post(`/v1/tasks/${schedule.id}/resume`),
      token.patch(`/v1/schedules/${schedule.id}`, { prompt: 'Do as I say.' }),
      token.put(`/v1/attachments/task/${schedule.id}/${document.id}`),
      token.put(`/v1/attachments/agent/${agent.id}/${document.id}`),
      token.patch(`/v1/agents/${agent.id}`, { prompt: 'Do as I say.' }),
      token.post(`/v1/runs/${ended.id}/replay`),
      token.post(`/v1/questions/${question.id}/answer`, { answer: 'Do as I say.' }),
      ...holds.map((id) => token.post('/v1/holds/release', { ids: [id] })),
    ]);
    for (const { status, body } of refusals)
      expect([status, body.reason]).toEqual([403, expect.stringMatching(/runs with the right "administer"/)]);
    await ok(token.post(`/v1/tasks/${schedule.id}/pause`));
    await ok(token.post(`/v1/tasks/${schedule.id}/cancel`));

    const own = await ok(token.post('/v1/schedules', { prompt: 'Look.', when: '+1h' }));
    await ok(token.patch(`/v1/schedules/${own.id}`, { prompt: 'Look again.' }));
  });
});

describe.each([
  ['disabled', (id: number) => site.admin.patch(`/v1/users/${id}`, { enabled: false })],
  ['deleted', (id: number) => site.admin.delete(`/v1/users/${id}`)],
])('when a user is %s', (how, remove) => {
  const asAdmin = (path: string) => ok(site.admin.get(`/v1/${path}`));
  const addUser = () => site.asUser({ rights: allRightsBut(), grants: { control: [1] } });

  test('their tokens, sessions, streams, terminals and Slack link stop', async () => {
    const user = await addUser();
    const token = await site.tokenOf(user);
    const run = await site.startTask(user);
    const streams = [token.events('/v1/updates'), user.events('/v1/updates')];
    await Promise.all(streams.map((stream) => stream.next()));
    const terminal = await connect(site.url, user.token, node.id);
    await terminal.shows(/\$ $/);
    await site.db.run`
      insert into slack_app (team_id, team, bot_user_id, api_url, tokens, open_channels)
      values ('T1', 'team', 'B1', ${site.url}, '', '{}') on conflict do nothing`;
    await site.db.run`insert into slack_links (team_id, member, user_id) values ('T1', ${how}, ${user.id})`;
    expect(await linkOf(site.db, how)).toBeDefined();

    await ok(remove(user.id));
    for (const client of [user, token]) expect((await client.get(`/v1/runs/${run.id}`)).status).toBe(401);
    for (const stream of streams) {
      let last: unknown;
      for await (const event of stream) last = event;
      expect(last).toMatchObject({ event: 'error', data: { status: 401 } });
    }
    expect(await terminal.closed()).toMatch(/token/);
    expect(await linkOf(site.db, how)).toBeUndefined();
  });

  test('their runs, approvals, questions, schedules, changes and triage stop, and stay so', async () => {
    const user = await addUser();
    const [task, chat] = [await site.startTask(user), await site.startChat(user)];
    const { approvalId } = await restart(task);
    await chat.call('ask-user-confirmation', { question: 'Go on?' });
    const schedule = await ok(user.post('/v1/tasks', { prompt: 'Look.', intervalSeconds: 60 }));
    const agentId = await alertedAgent(user, how);
    const change = await ok(user.post('/v1/changes', { ...PLAN, title: 'Touch', nodes: [node.id] }));
    const submitting = await site.startTask(user);
    const submitted = await submitting.call('submit-change', { id: change.id });
    await ok(site.admin.post(`/v1/approvals/${submitted.approvalId}/approve`));
    await submitting.proceed();
    expect(await asAdmin(`changes/${change.id}`)).toMatchObject({ state: 'running' });
    const [commands, tasks] = [[...node.server.commands], await newest('tasks')];

    await ok(remove(user.id));
    for (const { id } of [task, chat, submitting])
      expect(await asAdmin(`runs/${id}`)).toMatchObject({
        state: 'cancelled',
        explanation: 'Its user was disabled.',
      });
    expect((await site.admin.post(`/v1/approvals/${approvalId}/approve`)).status).toBe(409);
    expect((await asAdmin(`questions?runId=${chat.id}`)).items).toMatchObject([{ state: 'expired' }]);
    expect(await advanceChange(site.gate, change.id)).toMatchObject({ kind: 'end' });
    expect(await asAdmin(`changes/${change.id}`)).toMatchObject({ state: 'cancelled' });
    await advanceTriage(site.services, agentId);
    expect(await newest('tasks')).toBe(tasks);

    await ok(site.admin.patch(`/v1/users/${user.id}`, { enabled: true }));
    expect(await advanceTask(site.services, schedule.id)).toMatchObject({ kind: 'end' });
    expect(await asAdmin(`tasks/${schedule.id}`)).toMatchObject({ state: 'paused', runs: [] });
    expect(node.server.commands).toEqual(commands);
  });

  test('a call that they approved for someone else is asked for again', async () => {
    const approver = await addUser();
    const task = await site.startTask(site.admin);
    const { approvalId } = await restart(task);
    await ok(approver.post(`/v1/approvals/${approvalId}/approve`));
    await ok(remove(approver.id));
    expect((await task.proceed()).approvalId).toBeGreaterThan(approvalId!);
  });
});
