import { wake } from '../../core/store/outbox';
import { iterations, messagesAbout, promptOf } from '../operators/support';
import { eventually } from '../support/eventually';
import { call, finish, hang, replies, resultsIn, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
type Task = Awaited<ReturnType<typeof nocturne.task>>;

const HOURLY = { intervalSeconds: 3600 };
const BAD_REQUEST = { status: 400, error: 'Invalid request' };
const act = ({ id }: Task, verb: string) => nocturne.ok(nocturne.admin.post(`/v1/tasks/${id}/${verb}`));
const secondsUntil = (time: string) => (Date.parse(time) - Date.now()) / 1000;

/** The task, once this many iterations have been taken in. */
const after = (count: number, { id }: { id: number }) =>
  eventually(async () => {
    const settled = await nocturne.db
      .first`select from tasks where id = ${id} and iteration = ${count} and current_run_id is null`;
    return settled && nocturne.ok(nocturne.admin.get(`/v1/tasks/${id}`));
  });

async function pass({ id }: { id: number }, seconds: number) {
  await nocturne.db
    .run`update tasks set due_at = due_at - make_interval(secs => ${seconds}) where id = ${id}`;
  await wake(nocturne.db, 'task', id);
}

test('a task runs once, and not before its start', async () => {
  const startAt = new Date(Date.now() + 3_600_000).toISOString();
  const task = await nocturne.task(replies({ text: 'All done.' }), { startAt });
  expect(await task.get()).toMatchObject({ state: 'scheduled', nextRunAt: startAt, runs: [] });
  await pass(task, 3600);
  expect(await after(1, task)).toMatchObject({
    state: 'completed',
    explanation: 'All done.',
    nextRunAt: null,
  });
});

test('running it by hand leaves the single time that it is set for', async () => {
  const startAt = new Date(Date.now() + 3_600_000).toISOString();
  const task = await nocturne.task(replies({ text: 'All done.' }), { startAt });
  await act(task, 'run');
  expect(await after(1, task)).toMatchObject({ state: 'scheduled', nextRunAt: startAt });
  await pass(task, 3600);
  expect(await after(2, task)).toMatchObject({ state: 'completed', nextRunAt: null });
});

test('it iterates at its own pace, and keeps its memento through an omission and a failure', async () => {
  const later = { nextRunSeconds: 600 };
  const task = await nocturne.task(
    iterations(
      finish('a', { ...later, memento: { errors: 7 } }),
      finish('b', later),
      BAD_REQUEST,
      finish('Over.'),
    ),
  );
  for (const count of [1, 2, 3]) {
    const { state, nextRunAt } = await after(count, task);
    expect([state, Math.ceil(secondsUntil(nextRunAt) / 60)]).toEqual(['scheduled', 10]);
    await pass(task, 600);
  }
  expect(await after(4, task)).toMatchObject({ state: 'completed', memento: { errors: 7 } });
  expect(promptOf(task.requests[3]!)).toContain('{"errors":7}');
});

test('one that never stops asking for more is ended', () =>
  nocturne.withSetting('AI.MaxTaskIterations', 2, async () => {
    const task = await nocturne.task(iterations(finish('Not yet.', { nextRunSeconds: 0 })));
    expect((await task.until('failed')).explanation).toContain('Still not done after 2 iterations');
  }));

test('failures do not end a recurring task, and its owner is told of the first', async () => {
  const task = await nocturne.task(
    iterations(BAD_REQUEST, BAD_REQUEST, BAD_REQUEST, finish('Fine.')),
    HOURLY,
  );
  for (const count of [1, 2, 3]) {
    await after(count, task);
    await pass(task, 3600);
  }
  const { state, explanation, runs } = await after(4, task);
  expect([state, explanation]).toEqual(['scheduled', 'Fine.']);
  const told = await Promise.all(runs.map(({ id }) => messagesAbout(nocturne, `/runs/${id}`)));
  expect(told.map(({ length }) => length)).toEqual([1, 0, 0, 0]);
});

test('cron follows its time zone, and running it now leaves the schedule alone', async () => {
  const fields = { cron: '30 2 * * *', timezone: 'America/New_York', startAt: '2097-07-01T00:00:00Z' };
  const task = await nocturne.task(replies(), fields);
  expect((await task.get()).nextRunAt).toBe('2097-07-01T06:30:00.000Z');
  await act(task, 'run');
  expect((await after(1, task)).nextRunAt).toBe('2097-07-01T06:30:00.000Z');
});

test.each([
  [{ cron: '0 2' }, 'cron: It needs five fields'],
  [{ cron: '61 * * * *' }, 'cron:'],
  [{ cron: '0 0 30 2 *' }, 'cron:'],
  [{ cron: '0 2 * * *', timezone: 'Mars/Olympus' }, 'timezone:'],
  [{ cron: '0 2 * * *', ...HOURLY }, 'not both'],
  [{ intervalSeconds: 0 }, 'intervalSeconds'],
])('%j is refused', async (fields, reason) => {
  const { status, body } = await nocturne.admin.post('/v1/tasks', { prompt: 'Check.', ...fields });
  expect([status, body.reason]).toEqual([400, expect.stringContaining(reason)]);
});

test('a paused task runs only when asked to, until it is resumed', async () => {
  const task = await nocturne.task(replies(), HOURLY);
  await after(1, task);
  expect(await act(task, 'pause')).toMatchObject({ state: 'paused', nextRunAt: null });
  await pass(task, 3600);
  await act(task, 'run');
  expect(await after(2, task)).toMatchObject({ state: 'paused' });
  await pass(task, 3600);
  await act(task, 'resume');
  expect(await after(3, task)).toMatchObject({ state: 'scheduled' });
});

test('cancelling stops the model call, and ends a recurring task', async () => {
  const task = await nocturne.task(hang, HOURLY);
  const request = await eventually(() => task.requests[0]);
  expect((await nocturne.admin.post(`/v1/tasks/${task.id}/run`)).status).toBe(409);
  expect(await act(task, 'cancel')).toMatchObject({
    state: 'cancelled',
    nextRunAt: null,
    runs: [{ state: 'cancelled' }],
  });
  await eventually(() => request.signal.aborted);
  expect((await nocturne.admin.post(`/v1/tasks/${task.id}/resume`)).status).toBe(409);
});

test('a recurring task is paused without a model call once its owner may not use the assistant', async () => {
  const owner = await nocturne.addUser(['use-assistant']);
  const task = await nocturne.task(replies(), HOURLY, owner);
  await after(1, task);
  await nocturne.ok(nocturne.admin.patch(`/v1/users/${owner.id}`, { rights: [] }));
  await pass(task, 3600);
  expect(await after(2, task)).toMatchObject({ state: 'paused', runs: [{}, { failure: 'no-rights' }] });
  expect(task.requests).toHaveLength(1);
});

test("clearing removes one's own finished tasks, and nobody may touch another's", async () => {
  const [owner, other] = [
    await nocturne.addUser(['use-assistant']),
    await nocturne.addUser(['use-assistant']),
  ];
  const done = await nocturne.task(replies(), {}, owner);
  const recurring = await nocturne.task(replies(), HOURLY, owner);
  await done.until('completed');
  for (const verb of ['pause', 'run', 'cancel'])
    expect((await other.post(`/v1/tasks/${recurring.id}/${verb}`)).status).toBe(403);
  expect((await other.delete(`/v1/tasks/${done.id}`)).status).toBe(403);

  await nocturne.ok(nocturne.admin.post('/v1/tasks/clear'));
  expect((await owner.post('/v1/tasks/clear')).body).toEqual({ deleted: 1 });
  expect((await owner.get('/v1/tasks?mine=true')).body.items).toMatchObject([{ id: recurring.id }]);
});

test('over a restart, missed runs become one, a question still waits, and a deleted task stays gone', async () => {
  const { admin, db, ok } = nocturne;
  const interval = await nocturne.task(replies(), HOURLY);
  const cron = await nocturne.task(replies(), { cron: '0 2 1 1 *' });
  const deleted = await nocturne.task(hang, { intervalSeconds: 1 });
  const asking = await nocturne.task(
    replies({ calls: [call('ask-user-choice', { question: 'Which?', options: ['A', 'B'] })] }),
  );
  const { nextRunAt } = await after(1, interval);
  await asking.until('waiting');
  await eventually(() => deleted.requests[0]);
  await ok(admin.delete(`/v1/tasks/${deleted.id}`));

  await nocturne.kill();
  await pass(interval, 10 * 3600);
  await pass(cron, 5 * 366 * 86_400);
  await wake(db, 'task', deleted.id);
  await nocturne.start();

  expect((await after(2, interval)).nextRunAt).toBe(nextRunAt);
  expect(secondsUntil((await after(1, cron)).nextRunAt)).toBeGreaterThan(0);
  const [question] = (await ok(admin.get('/v1/questions?state=pending'))).items;
  expect((await admin.post(`/v1/questions/${question.id}/answer`, { answer: 'C' })).status).toBe(400);
  await ok(admin.post(`/v1/questions/${question.id}/answer`, { answer: 'b' }));
  await asking.until('completed');
  expect(resultsIn(asking.requests[1]!)[0]).toContain('The answer: B');
  expect((await admin.get(`/v1/tasks/${deleted.id}`)).status).toBe(404);
  expect([interval, cron, deleted].map(({ requests }) => requests.length)).toEqual([2, 1, 1]);
});

describe('register-ai-task', () => {
  const registering = (...inputs: Record<string, unknown>[]) =>
    replies(
      { calls: [call('load-skill', { name: 'tasks' })] },
      { calls: inputs.map((input) => call('register-ai-task', input)) },
    );

  test("the new task is the user's, cannot register others, and runs once a minute at most", async () => {
    const user = await nocturne.addUser(['use-assistant']);
    const { tag, requests } = nocturne.script(
      replies(
        registering(),
        registering({ prompt: 'A grandchild' }),
        finish('Again!', { nextRunSeconds: 0 }),
      ),
    );
    const parent = await nocturne.task(
      registering(
        { prompt: 'Fast', intervalSeconds: 59 },
        { prompt: 'Fast', cron: '* * * * * *' },
        { prompt: tag },
      ),
      {},
      user,
    );
    await parent.until('completed');
    const [child, ...others] = (await user.get('/v1/tasks?mine=true')).body.items;
    expect(others).toMatchObject([{ id: parent.id }]);
    const { owner, nextRunAt, runs } = await after(1, child);
    expect(owner).toBe(user.name);
    expect(Date.parse(nextRunAt) - Date.parse(runs[0].endedAt)).toBeGreaterThan(59_000);
    expect(resultsIn(requests.at(-1)!)[1]).toContain('cannot register others');
  });

  test('a user has at most 25 unfinished tasks that models registered', async () => {
    const user = await nocturne.addUser(['use-assistant']);
    const inputs = Array.from({ length: 26 }, (_, n) => ({
      prompt: `Later ${n}`,
      startAt: '2097-01-01T00:00:00Z',
    }));
    const parent = await nocturne.task(registering(...inputs), {}, user);
    await parent.until('completed');
    expect(resultsIn(parent.requests.at(-1)!).at(-1)).toContain('already has 25 unfinished tasks');
    expect((await user.get('/v1/tasks?state=scheduled&mine=true')).body.items).toHaveLength(25);
  });
});
