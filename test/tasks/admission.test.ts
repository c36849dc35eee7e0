import { eventually } from '../support/eventually';
import { call, hang, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
type Task = Awaited<ReturnType<typeof nocturne.task>>;

const setCap = (value: number) =>
  nocturne.ok(nocturne.admin.put('/v1/settings/AI.MaxBackgroundRuns', { value }));
const cancel = ({ id }: { id: number }) => nocturne.admin.post(`/v1/tasks/${id}/cancel`);
const asked = (count: number) =>
  eventually(async () => {
    const runs = await nocturne.db.all`select from runs where ended_at is null and queued_at is not null`;
    return runs.length === count;
  });
const working = async (tasks: Task[]) =>
  (await Promise.all(tasks.map(({ get }) => get()))).filter(({ state }) => state === 'running');

async function flood(count: number) {
  const user = await nocturne.addUser(['use-assistant']);
  const tasks: Task[] = [];
  while (tasks.length < count) tasks.push(await nocturne.task(hang, {}, user));
  return tasks;
}

afterEach(async () => {
  for (const task of (await nocturne.admin.get('/v1/tasks')).body.items)
    await nocturne.admin.delete(`/v1/tasks/${task.id}`);
});

test('16 runs work at once by default, and raising the limit lets more in', async () => {
  const tasks = await flood(18);
  await asked(18);
  const calling = () => tasks.filter(({ requests }) => requests.length > 0).length;
  await eventually(() => calling() === 16);
  expect(await working(tasks)).toHaveLength(16);
  await setCap(17);
  await eventually(() => calling() === 17);
  expect(await working(tasks)).toHaveLength(17);
});

test('a run that waits for an answer holds no place, and has the next one when it comes', async () => {
  await setCap(1);
  const asking = await nocturne.task(replies({ calls: [call('ask-user', { question: 'Which rack?' })] }));
  await asking.until('waiting');
  const others = await flood(2);
  await asked(3);
  const [holder] = await working(others);

  const [question] = (await nocturne.admin.get('/v1/questions?state=pending')).body.items;
  await nocturne.ok(nocturne.admin.post(`/v1/questions/${question.id}/answer`, { answer: 'B4' }));
  await asking.until('scheduled');
  await cancel(holder);
  await asking.until('completed');
});

test('an approved call does not wait for a place behind a model, and queued work says why it waits', async () => {
  await setCap(1);
  const { name, server } = await nocturne.addHost();
  const changing = await nocturne.task(replies({ calls: [ssh(name, 'sudo systemctl restart nginx')] }));
  const approval = await changing.approval();
  const [holder] = await flood(1);
  await eventually(() => holder!.requests[0]);
  await nocturne.approve(approval);
  await eventually(() => server.executed.length > 0);
  await eventually(async () => (await changing.get()).waitReason?.includes('AI.MaxBackgroundRuns'));
  await cancel(holder!);
  expect(await changing.until('completed')).toMatchObject({ waitReason: null });
  await eventually(async () => (await holder!.run()).inputTokens > 0);
});

test('a free place goes to the user who holds the fewest, also just after a restart', async () => {
  await setCap(3);
  const many = await flood(7);
  await asked(7);
  const [second, third] = [await flood(2), await flood(1)];
  await asked(10);
  const shares = async () =>
    Promise.all([many, second, third].map(async (tasks) => (await working(tasks)).length));
  expect(await shares()).toEqual([3, 0, 0]);
  await cancel((await working(many))[0]);
  expect(await shares()).toEqual([2, 1, 0]);

  await nocturne.kill();
  await nocturne.start();
  expect(await shares()).toEqual([2, 1, 0]);
  await cancel((await working(many))[0]);
  expect(await shares()).toEqual([1, 1, 1]);
  await eventually(() => third[0]!.requests[0]);
});

test('with a single place, users take turns', async () => {
  await setCap(1);
  const many = await flood(3);
  await asked(3);
  const single = await flood(1);
  await asked(4);
  await cancel((await working(many))[0]);
  expect(await working(single)).toHaveLength(1);
});
