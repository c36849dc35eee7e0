import { TOPICS } from '../../features';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.close());

/** The topics that `work` announces. Notices arrive in order, so a last one of `settings` marks the end. */
async function announcedBy(work: () => Promise<unknown>) {
  const events = api.admin.events('/v1/updates');
  expect((await events.next()).value?.data).toEqual(TOPICS);
  await work();
  await api.db.run`insert into settings (name, value) values (gen_random_uuid()::text, '1')`;
  const topics = new Set<string>();
  for await (const { data } of events) {
    for (const topic of data) topics.add(topic);
    if (topics.delete('settings')) break;
  }
  return [...topics].sort();
}

test('every topic that a trigger announces is one that the stream passes on, and the reverse', async () => {
  const announced = await api.db.column<string>`
    select distinct replace(encode(tgargs, 'escape'), '\\000', '') from pg_trigger where tgname like 'announce%'`;
  expect(announced.sort()).toEqual([...TOPICS].sort());
});

test('a change is announced by the name of its list alone', async () => {
  const create = () => api.admin.post('/v1/objects', { class: 'container', name: 'Lab' });
  expect(await announcedBy(create)).toEqual(['objects']);
});

test('a statement that changes nothing, a token count and a rollback announce nothing', async () => {
  await api.db.run`
    insert into runs (kind, subject_id, iteration, user_id, system, instructions, model, limits, on_write, permission, skills, withheld)
    values ('task', 1, 1, ${api.admin.id}, '', '', '{}', '{}', 'wait', 'ask', '{}', '{}')`;
  await announcedBy(async () => {});
  const topics = await announcedBy(async () => {
    await api.db.run`update objects set name = name`;
    await api.db.run`delete from tasks`;
    await api.db.run`update runs set input_tokens = 70, output_tokens = 5`;
    const undone = api.db.transaction(async (tx) => {
      await tx.run`update objects set description = 'never'`;
      throw new Error('undo');
    });
    await expect(undone).rejects.toThrow('undo');
  });
  expect(topics).toEqual([]);
});

test('the stream needs a login', async () => {
  expect((await api.anonymous.get('/v1/updates')).status).toBe(401);
});
