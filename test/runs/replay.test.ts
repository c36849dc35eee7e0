import type { LabRequest } from '../../lab/model';
import { addOperator, iterationOf, iterations, removeOperatorsAfterEach } from '../operators/support';
import { eventually } from '../support/eventually';
import { call, finish, hang, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne({
  config: (model) =>
    model.configFor('chat') + model.configFor('anthropic', { Slots: 'analytical' }, 'second'),
});
removeOperatorsAfterEach(nocturne);

const RESTART = 'sudo systemctl restart nginx';
const BAD_REQUEST = { status: 400, error: 'Invalid request' };
const resumed = ({ messages }: LabRequest) =>
  messages.some(({ text }) => text.includes('a person resumed it'));
const start = (runId: number, options = {}) => nocturne.admin.post(`/v1/runs/${runId}/replay`, options);

async function replay(runId: number, options = {}) {
  const { id } = await nocturne.ok(start(runId, options));
  return eventually(async () => {
    const run = await nocturne.ok(nocturne.admin.get(`/v1/runs/${id}`));
    return run.endedAt && run;
  });
}

test('a failed task resumes at the failed step, on another slot, and completes', async () => {
  const node = await nocturne.addHost();
  const task = await nocturne.task(
    replies({ calls: [ssh(node.name, 'uptime')] }, ({ format }) =>
      format === 'chat' ? BAD_REQUEST : finish('Healthy.'),
    ),
  );
  await task.until('failed');
  const runId = await task.runId();
  expect(await replay(runId, { slot: 'analytical' })).toMatchObject({
    replayOf: runId,
    dryRun: false,
    steps: [{}, { provider: 'second' }, { kind: 'notice' }, { provider: 'second' }],
  });
  expect(await task.until('completed')).toMatchObject({
    explanation: 'Healthy.',
    assessment: 'evidenced',
    iteration: 1,
  });
  expect(node.server.commands).toEqual(['uptime']);
});

test('a rerun has the same inputs, reads from the record, changes nothing, and can be compared', async () => {
  const node = await nocturne.addHost();
  const other = [
    ssh(node.name, 'df -h'),
    ssh(node.name, RESTART),
    call('set-object-ai-data', { object: node.name, key: 'k', value: 'v' }),
  ];
  const task = await nocturne.task(
    replies(
      ({ format }) => ({
        calls: [ssh(node.name, 'systemctl is-active nginx'), ...(format === 'chat' ? [] : other)],
      }),
      ({ format }) => finish(`By ${format}`, { memento: format }),
    ),
  );
  await task.until('completed');
  const runId = await task.runId();
  node.host.breakNginx();
  const rerun = await replay(runId, { slot: 'analytical' });

  expect(rerun).toMatchObject({ dryRun: true, state: 'completed', replayOf: runId });
  expect(task.requests[2]!.messages[0]!.text).toBe(task.requests[0]!.messages[0]!.text);
  expect(rerun.steps[1].calls.map(({ status }) => status)).toEqual([
    'done',
    'done',
    'simulated',
    'simulated',
  ]);
  expect(rerun.steps[1].calls[0].result).toMatch(/From the record.*\nactive/);
  expect(node.server.commands).toEqual(['systemctl is-active nginx', 'df -h']);
  expect((await nocturne.admin.get(`/v1/objects/${node.id}/ai-data`)).body.keys).toEqual([]);
  expect((await nocturne.admin.get(`/v1/approvals?runId=${rerun.id}`)).body.items).toEqual([]);
  expect(await task.get()).toMatchObject({ explanation: 'By chat', memento: 'chat' });

  const { before, after, calls } = await nocturne.ok(nocturne.admin.get(`/v1/runs/${rerun.id}/compare`));
  expect([before.explanation, after.explanation]).toEqual(['By chat', 'By anthropic']);
  expect(calls[0]).toMatchObject({ before: { status: 'done' }, after: { status: 'done' } });
  expect(calls.find((row) => row.after?.arguments.command === RESTART).before).toBeNull();
  expect((await nocturne.admin.get(`/v1/runs/${runId}/compare`)).status).toBe(400);
  expect((await start(runId, { mode: 'resume' })).status).toBe(409);
});

test('a write is sent once, however often and from wherever its iteration is resumed', async () => {
  const node = await nocturne.addHost();
  const write = { calls: [ssh(node.name, RESTART)] };
  let mended = false;
  const task = await nocturne.task(
    replies(
      (request) => (resumed(request) ? write : BAD_REQUEST),
      () => (mended ? write : BAD_REQUEST),
      finish('Restarted.'),
    ),
  );
  await task.until('failed');
  const original = await task.runId();

  const first = await nocturne.ok(start(original));
  expect((await start(original)).body.reason).toContain(`Run ${first.id} is already resuming`);
  await nocturne.approve(await task.approval());
  await task.until('failed');

  mended = true;
  for (const runId of [original, first.id, original]) {
    expect(await replay(runId)).toMatchObject({ state: 'completed' });
    expect(resultsIn(task.requests.at(-1)!).at(-1)).toContain('nothing was sent');
  }
  expect(node.server.commands).toEqual([RESTART]);
});

test("an operator takes in a resumed iteration's memento, unless it has moved on", async () => {
  const operator = await addOperator(nocturne, (request) => {
    const iteration = iterationOf(request);
    return resumed(request) || iteration === 3 ? finish('ok', { memento: `from ${iteration}` }) : BAD_REQUEST;
  });
  const [first] = await operator.logged(1);
  await replay(first.runId);
  expect((await operator.logged(2))[1]).toMatchObject({ status: 'completed', reason: 'replay' });
  expect(await operator.get()).toMatchObject({ memento: 'from 1', consecutiveFailures: 0 });

  const second = await operator.next();
  await operator.next();
  expect(await replay(second.runId)).toMatchObject({ state: 'completed' });
  await operator.next();
  expect(operator.prompt()).toContain('from 3');
});

test("a task's old memento does not overwrite a newer one", async () => {
  const task = await nocturne.task(
    iterations(
      (request) => (resumed(request) ? finish('Old', { memento: 'old' }) : BAD_REQUEST),
      finish('New', { memento: 'new' }),
    ),
  );
  await task.until('failed');
  const original = await task.runId();
  await nocturne.ok(nocturne.admin.post(`/v1/tasks/${task.id}/run`));
  await task.until('completed');
  expect(await replay(original)).toMatchObject({ explanation: 'Old' });
  expect(await task.get()).toMatchObject({ state: 'completed', explanation: 'New', memento: 'new' });
});

test('the kill switch stops and refuses replays too', async () => {
  let stall = false;
  const operator = await addOperator(nocturne, (request) => (stall ? hang(request) : finish('ok')));
  const [{ runId }] = await operator.logged(1);
  await operator.edit({ enabled: false });
  stall = true;
  const rerun = replay(runId);
  await eventually(() => operator.requests[1]);
  await nocturne.withSetting('AIOperator.Enabled', false, async () => {
    expect(await rerun).toMatchObject({ state: 'cancelled' });
    expect((await start(runId)).status).toBe(409);
  });
});

test('only its owner or an admin replays a run, and only once it has ended', async () => {
  const owner = await nocturne.addUser(['use-assistant']);
  const overseer = await nocturne.addUser(['use-assistant', 'approve'], { 1: ['read'] });
  const task = await nocturne.task(hang, {}, owner);
  const path = `/v1/runs/${await task.runId()}/replay`;
  expect((await owner.post(path)).status).toBe(409);
  await nocturne.ok(owner.post(`/v1/tasks/${task.id}/cancel`));
  expect((await overseer.post(path)).status).toBe(403);
  const rerun = await nocturne.ok(owner.post(path, { mode: 'rerun' }));

  await nocturne.ok(owner.delete(`/v1/tasks/${task.id}`));
  expect((await owner.get(`/v1/runs/${rerun.id}`)).body.state).toBe('cancelled');
});

test("Temporal's list finds runs by kind, operator, node and outcome", async () => {
  const node = await nocturne.addHost();
  const operator = await addOperator(
    nocturne,
    iterations(replies({ calls: [ssh(node.name, 'uptime')] }), BAD_REQUEST),
  );
  const [good] = await operator.logged(1);
  const bad = await operator.next();

  const expectToFind = (query: string, runIds: number[]) =>
    eventually(async () => {
      const found: string[] = [];
      for await (const { workflowId } of nocturne.temporal.workflow.list({ query })) found.push(workflowId);
      expect(found.sort()).toEqual(runIds.map((id) => `run-${id}`).sort());
      return true;
    });
  await expectToFind(`NocturneKind = 'operator' and NocturneOperator = ${operator.id}`, [
    good.runId,
    bad.runId,
  ]);
  await expectToFind(`NocturneNodes = '${node.name}' and NocturneOutcome = 'completed'`, [good.runId]);
  await expectToFind(`NocturneOperator = ${operator.id} and NocturneOutcome = 'provider-rejected'`, [
    bad.runId,
  ]);
});
