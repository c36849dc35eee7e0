import { wake } from '../../core/store/outbox';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, replies, resultsIn, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';
const ON_NODE = 'const ssh = (command) => call("execute-ssh-command", { node: input.node, command });\n';

const get = (path, client = nocturne.admin) => nocturne.ok(client.get(path));
const start = (source, input = {}, client = nocturne.admin) =>
  nocturne.ok(client.post('/v1/scripting/run', { source, input }));
const ended = (path) =>
  eventually(async () => {
    const now = await get(path);
    return ['completed', 'failed', 'cancelled'].includes(now.state) && now;
  });
const taskEnd = ({ id }) => ended(`/v1/tasks/${id}`);
const pending = () => eventually(async () => (await get('/v1/approvals?state=pending')).items[0]);
const loading = (name) => ({ calls: [call('load-skill', { name })] });

test('a model answers a question with a script, whose calls are its evidence', async () => {
  const { name } = await nocturne.addHost();
  const source = `${ON_NODE}log("asking"); return { host: ssh("hostname"), id: typeof call("get-object", { object: input.node }).id }`;
  const task = await nocturne.task(
    replies(loading('scripting'), {
      calls: [
        call('check-script', { source: '\nreturn (' }),
        call('run-script', { source, input: { node: name } }),
      ],
    }),
  );
  const { evidence } = await task.until('completed');
  const [, checked, result] = resultsIn(task.requests[2]);
  expect(checked).toContain('Line 2: SyntaxError');
  expect(result).toContain(`{"host":"${name}","id":"number"}\n\nLog:\nasking`);
  expect(evidence.map(({ summary }) => summary)).toContain(`execute-ssh-command ${name} hostname`);
});

test('a script waits for approval through a kill -9, and neither it nor a replay repeats a command', async () => {
  const { name, server } = await nocturne.addHost();
  const task = await start(
    `${ON_NODE}ssh("echo " + Math.random() + Date.now()); ssh("${RESTART}"); return "Restarted"`,
    { node: name },
  );
  const approval = await pending();
  await nocturne.kill();
  await nocturne.start();
  await nocturne.approve(approval);
  expect(await taskEnd(task)).toMatchObject({
    state: 'completed',
    explanation: 'Restarted',
    assessment: 'evidenced',
  });

  const replay = await nocturne.ok(nocturne.admin.post(`/v1/runs/${approval.runId}/replay`));
  expect(await ended(`/v1/runs/${replay.id}`)).toMatchObject({ explanation: 'Restarted', dryRun: true });
  expect(server.commands).toEqual([expect.stringMatching(/^echo 0\./), RESTART]);
});

test('a rejection ends the script, even one that would ask again', async () => {
  const { name, server } = await nocturne.addHost();
  const task = await start(`${ON_NODE}for (;;) try { ssh("${RESTART}") } catch {}`, { node: name });
  await nocturne.ok(
    nocturne.admin.post(`/v1/approvals/${(await pending()).id}/reject`, { reason: 'Not now' }),
  );
  expect(await taskEnd(task)).toMatchObject({
    state: 'failed',
    explanation: expect.stringContaining('Not now'),
  });
  expect(server.commands).toEqual([]);
});

test('it gets long output whole, and parsed results in a dry run too', async () => {
  const stdout = JSON.stringify(Array.from({ length: 20_000 }, (_, n) => n));
  const { name } = await nocturne.addDevice('long', {
    attach() {},
    exec: () => ({ stdout, stderr: '', exitCode: 0 }),
  });
  const { explanation, runs } = await taskEnd(
    await start(`${ON_NODE}return ssh("uptime").length`, { node: name }),
  );
  const replay = await nocturne.ok(nocturne.admin.post(`/v1/runs/${runs[0].id}/replay`));
  expect([explanation, (await ended(`/v1/runs/${replay.id}`)).explanation]).toEqual(['20000', '20000']);
});

test.each([
  ['call("finish-iteration", { explanation: "x" })', 'no function named finish-iteration'],
  ['call("ask-user", { question: "x" })', 'no function named ask-user'],
  ['call("delegate-to-skill", { name: "ssh", task: "x" })', 'no function named delegate-to-skill'],
  ['call("run-script", { source: "return 1" })', 'A script cannot delegate'],
  ['call("get-object", { object: "\\0" })', 'hold a NUL'],
  ['\ncall("get-object", { object: "nowhere" })', 'Line 2: Error: get-object:'],
])('%j fails', async (source, reason) => {
  expect(await taskEnd(await start(source))).toMatchObject({
    state: 'failed',
    explanation: expect.stringContaining(reason),
  });
});

test("it has its user's rights, and nothing that is disabled", async () => {
  const { name, server } = await nocturne.addHost();
  const outsider = await nocturne.addUser(['use-assistant']);
  const source = `${ON_NODE}ssh("uptime")`;
  expect((await taskEnd(await start(source, { node: name }, outsider))).explanation).toContain('not found');
  await nocturne.withSetting('AI.Disabled', ['ssh'], async () => {
    expect((await taskEnd(await start(source, { node: name }))).explanation).toContain('no function named');
  });
  expect(server.commands).toEqual([]);
});

test('a named command is offered where it belongs, quoted, and never sent other than it was approved', async () => {
  const [{ name, id, server }, other] = [await nocturne.addHost(), await nocturne.addHost()];
  const define = (tool, template) =>
    nocturne.ok(
      nocturne.admin.put(`/v1/host-commands/${tool}`, {
        description: 'For tests',
        under: id,
        template,
        parameters: [{ name: 'x', type: 'text' }],
      }),
    );
  await define('say', 'echo {{x}}');
  await define('restart', 'sudo systemctl restart {{x}}');
  const tool = (tool, x) => call('execute-agent-tool', { node: name, tool, parameters: { x } });
  const task = await nocturne.task(
    replies(
      loading('scripting'),
      {
        calls: [
          call('get-node-ai-tools', { node: name }),
          tool('say', 'a; reboot'),
          tool('restart', 'nginx'),
        ],
      },
      { calls: [tool('restart', 'nginx')] },
    ),
  );
  await nocturne.approve(await pending());
  const second = await pending();
  await define('restart', 'sudo systemctl stop {{x}}');
  await nocturne.approve(second);
  await eventually(
    async () =>
      (await task.get()).state === 'completed' || (await get('/v1/approvals?state=pending')).items[0],
  );
  await nocturne.admin.post(`/v1/tasks/${task.id}/cancel`);

  expect(resultsIn(task.requests[2])[1]).toContain('"name":"say"');
  expect(server.commands).toEqual(["echo 'a; reboot'", RESTART]);
  expect((await get(`/v1/nodes/${other.id}/tools`)).items).toEqual([]);
  const byHand = (node, tool) =>
    nocturne.admin.post(`/v1/nodes/${node}/tools/${tool}`, { parameters: { x: 'nginx' } });
  expect((await byHand(id, 'say')).body).toEqual({ ok: true, output: 'nginx' });
  expect([(await byHand(other.id, 'say')).status, (await byHand(id, 'restart')).status]).toEqual([404, 403]);
});

async function bringForward(id, iteration) {
  await nocturne.db.run`update tasks set due_at = now() where id = ${id}`;
  await wake(nocturne.db, 'task', id);
  return () =>
    eventually(
      () =>
        nocturne.db
          .first`select explanation from tasks where id = ${id} and iteration = ${iteration} and current_run_id is null`,
    );
}

test('a change that a model scheduled asks for approval every time', async () => {
  const { name, server } = await nocturne.addHost();
  const wanted = {
    when: '0 2 1 1 *',
    timezone: 'Europe/Berlin',
    function: 'execute-ssh-command',
    input: { node: name, command: RESTART },
  };
  const task = await nocturne.task(
    replies(loading('scheduler'), { calls: [call('create-schedule', wanted)] }),
  );
  await nocturne.approve(await pending());
  await task.until('completed');
  const [{ id }] = (await get('/v1/schedules')).items;

  for (const iteration of [1, 2]) {
    const settled = await bringForward(id, iteration);
    const approval = await pending();
    expect([approval.command, server.commands.length]).toEqual([RESTART, iteration - 1]);
    await nocturne.approve(approval);
    await settled();
  }
  expect(server.commands).toEqual([RESTART, RESTART]);
  expect(await get(`/v1/schedules/${id}`)).toMatchObject({
    state: 'scheduled',
    nextRunAt: expect.stringMatching(/01-01T01:00/),
  });
});

test('a schedule runs the library script as it is by then, and a new time revives it', async () => {
  const save = (source) => nocturne.ok(nocturne.admin.put('/v1/scripts/sum', { source }));
  await save('return input.n + 1');
  const schedule = await nocturne.ok(
    nocturne.admin.post('/v1/schedules', { when: '+0s', script: 'sum', input: { n: 1 } }),
  );
  expect((await taskEnd(schedule)).explanation).toBe('2');
  await save('return input.n + 2');
  await nocturne.ok(nocturne.admin.patch(`/v1/schedules/${schedule.id}`, { when: '+0s' }));
  expect((await taskEnd(schedule)).explanation).toBe('3');
});

test('a scheduled agent runs with its own prompt', async () => {
  const { tag } = nocturne.script(replies({ text: 'All peers are up.' }));
  const agent = await nocturne.ok(
    nocturne.admin.post('/v1/agents', { name: 'BGP', prompt: `Check BGP. ${tag}` }),
  );
  const schedule = await nocturne.ok(
    nocturne.admin.post('/v1/schedules', { when: '+0s', agentId: agent.id }),
  );
  expect(await taskEnd(schedule)).toMatchObject({
    explanation: 'All peers are up.',
    runs: [{ agentId: agent.id }],
  });
});

describeInBrowser('in the console', () => {
  const browser = useBrowser();

  test('a script is checked, run, saved and scheduled', async () => {
    const page = await browser.open(`${nocturne.url}/scripts/new`);
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    await page.getByLabel('Source').fill('const a = 1;\nreturn a +;');
    await press('Check');
    await page.getByText('Line 2: SyntaxError').waitFor();
    await page.getByLabel('Source').fill('return "Twice is " + input.n * 2');
    await page.getByLabel('Input').fill('{ "n": 21 }');
    await press('Run');
    await page.getByText('Twice is 42').waitFor();
    await expectAccessible(page);

    await press('Save…');
    await page.getByLabel('Name').fill('twice');
    await press('Save');
    await page.getByRole('heading', { name: 'twice' }).waitFor();

    await page.getByRole('link', { name: 'Schedules' }).click();
    await press('New schedule');
    await page.getByLabel('When').fill('0 2 1 1 *');
    await page.getByLabel('Runs').selectOption('agentId');
    await page.getByLabel('Agent', { exact: true }).selectOption({ label: 'BGP' });
    await page.getByLabel('Runs').selectOption('script');
    await page.getByLabel('Script', { exact: true }).fill('twice');
    await press('Save');
    await press('Pause Run the script twice');
    await page.getByRole('button', { name: 'Resume Run the script twice' }).waitFor();
    await expectAccessible(page);
  });
});
