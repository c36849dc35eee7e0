import { cleanUpMessages } from '../../core/messages/clean-up';
import { type NewMessage, postMessage } from '../../core/messages/post';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
});
beforeEach(() => api.db.run`delete from messages`);
afterAll(() => api.close());

const post = (title: string, to: NewMessage['to'], more: Partial<NewMessage> = {}) =>
  postMessage(api.db, { type: 'alert', title, body: '', to, ...more });
const titles = async (user: TestApi['admin'], query = '') =>
  (await user.get(`/v1/messages${query}`)).body.items.map(({ title }) => title);
const unread = async (user: TestApi['admin']) => (await user.get('/v1/messages/count')).body.unread;

test('reaches the named users, the members of groups, and the holders of a right with the admins', async () => {
  const [named, member, approver] = [
    await api.asUser(),
    await api.asUser(),
    await api.asUser({ rights: ['approve'] }),
  ];
  const group = (await api.admin.post('/v1/groups', { name: 'night' })).body;
  await api.admin.patch(`/v1/users/${member.id}`, { groups: ['night'] });
  await post('to a user', { principalIds: [named.id] });
  await post('to a group', { principalIds: [group.id] });
  await post('to a right', { right: 'approve' });

  expect(await titles(named)).toEqual(['to a user']);
  expect(await titles(member)).toEqual(['to a group']);
  expect(await titles(approver)).toEqual(['to a right']);
  expect(await titles(api.admin)).toEqual(['to a right']);
});

test('a recipient who cannot read every object learns nothing of it', async () => {
  const add = async (name: string) =>
    (await api.admin.post('/v1/objects', { class: 'container', name })).body.id;
  const objectIds = [await add('east'), await add('west')];
  const partial = await api.asUser({ grants: { read: [objectIds[0]] } });
  const whole = await api.asUser({ grants: { read: [1] } });
  const id = await post('both', { principalIds: [partial.id, whole.id] }, { objectIds });

  expect(await titles(whole)).toEqual(['both']);
  expect(await titles(partial)).toEqual([]);
  expect(await unread(partial)).toBe(0);
  expect((await partial.get(`/v1/messages/${id}`)).status).toBe(404);
  expect((await partial.post(`/v1/messages/${id}/read`)).status).toBe(404);
  expect((await partial.post('/v1/messages/read')).body).toEqual({ marked: 0 });
});

test('each user has their own read state', async () => {
  const [first, second] = [await api.asUser(), await api.asUser()];
  const to = { principalIds: [first.id, second.id] };
  const ids = [await post('a', to), await post('b', to), await post('c', to)];

  expect((await first.post(`/v1/messages/${ids[0]}/read`)).body.read).toBe(true);
  expect((await first.post('/v1/messages/read', { upTo: ids[1] })).body).toEqual({ marked: 1 });
  expect(await titles(first, '?unread=true')).toEqual(['c']);
  expect(await titles(first, '?unread=false')).toEqual(['b', 'a']);
  expect([await unread(first), await unread(second)]).toEqual([1, 3]);
});

test('a message is hidden after seven days, and deleted at the next clean-up that is due', async () => {
  const id = await post('old', { right: 'administer' });
  await post('new', { right: 'administer' });
  const { createdAt, expiresAt } = (await api.admin.get(`/v1/messages/${id}`)).body;
  expect(Math.round((Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000)).toBe(7);
  await cleanUpMessages(api.db);

  await api.db.run`update messages set expires_at = now() where id = ${id}`;
  expect(await titles(api.admin)).toEqual(['new']);
  await cleanUpMessages(api.db);
  expect(await api.db.run`select from messages`).toBe(2);

  await api.db
    .run`update installation set value = now() - interval '61 minutes' where name = 'messages-cleaned'`;
  await cleanUpMessages(api.db);
  expect(await api.db.column`select title from messages`).toEqual(['new']);
});
