import { OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { adminExists } from '../../core/access/principals';
import { updateUser } from '../../core/access/users';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.close());

test("members have their group's rights for as long as it lasts", async () => {
  const user = await api.asUser();
  const group = await api.admin.post('/v1/groups', {
    name: 'noc',
    rights: ['approve'],
    members: [user.name],
  });
  expect((await user.get('/v1/status')).body.rights).toEqual(['approve']);
  expect((await api.admin.get(`/v1/users/${user.id}`)).body.groups).toEqual(['noc']);
  await api.admin.delete(`/v1/groups/${group.body.id}`);
  expect((await user.get('/v1/status')).body.rights).toEqual([]);
});

test.each([
  [{ username: 'ADMIN' }, 409, 'already a user named admin'],
  [{ username: 'аdmin' }, 400, 'username:'],
  [{ username: 'viewer', password: 'short' }, 400, 'password:'],
  [{ username: 'viewer', rights: ['root'] }, 400, 'rights.0:'],
  [{ username: 'viewer', groups: ['nowhere'] }, 400, 'groups: there is no group named nowhere'],
])('%j is refused, and nothing is created', async (user, status, reason) => {
  const reply = await api.admin.post('/v1/users', user);
  expect(reply).toMatchObject({ status, body: { reason: expect.stringContaining(reason) } });
  expect((await api.admin.get('/v1/users?username=viewer')).body.items).toEqual([]);
});

test('ai-operator gains no way in and no rights', async () => {
  const path = `/v1/users/${OPERATOR_ACCOUNT_ID}`;
  const replies = [
    await api.admin.patch(path, { password: 'long enough' }),
    await api.admin.patch(path, { rights: ['approve'] }),
    await api.admin.post('/v1/groups', { name: 'robots', members: ['ai-operator'] }),
    await api.admin.post('/v1/tokens', { name: 'robot', userId: OPERATOR_ACCOUNT_ID }),
    await api.admin.delete(path),
  ];
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 400, 400, 409]);
});

test('a user who owns history is disabled, and any other is deleted', async () => {
  const [busy, idle] = [await api.asUser(), await api.asUser()];
  await api.db.run`create table history (user_id integer references principals)`;
  await api.db.run`insert into history values (${busy.id})`;
  expect((await api.admin.delete(`/v1/users/${busy.id}`)).body).toEqual({ outcome: 'disabled' });
  expect((await api.admin.delete(`/v1/users/${idle.id}`)).body).toEqual({ outcome: 'deleted' });
  expect((await api.admin.get(`/v1/users/${busy.id}`)).body.enabled).toBe(false);
  expect((await api.admin.get(`/v1/users/${idle.id}`)).status).toBe(404);
});

test('the last admin cannot be removed, directly or through a group', async () => {
  const self = `/v1/users/${api.admin.id}`;
  const passwordless = await api.asUser({ rights: ['administer'] });
  expect((await passwordless.delete(self)).status).toBe(409);
  expect((await api.admin.patch(self, { enabled: false })).status).toBe(409);
  expect((await api.admin.patch(self, { rights: [] })).status).toBe(409);

  const group = await api.admin.post('/v1/groups', {
    name: 'admins',
    rights: ['administer'],
    members: ['admin'],
  });
  expect((await api.admin.patch(self, { rights: [] })).status).toBe(200);
  expect((await api.admin.patch(`/v1/groups/${group.body.id}`, { members: [] })).status).toBe(409);
  expect((await api.admin.delete(`/v1/groups/${group.body.id}`)).status).toBe(409);
});

test('of two admins who disable each other at once, one remains', async () => {
  const other = await api.asUser({ rights: ['administer'], password: 'long enough' });
  const results = await Promise.allSettled(
    [api.admin, other].map(({ id }) => updateUser(api.db, id, { enabled: false })),
  );
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(await adminExists(api.db)).toBe(true);
});
