import { authenticateToken } from '../../core/access/tokens';
import { announceExpiringTokens } from '../../features/access/token-expiry';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.close());

let count = 0;
const mint = (maker, fields = {}) => maker.post('/v1/tokens', { name: `token ${++count}`, ...fields });
const minted = async (maker, fields = {}) => {
  const { body } = await mint(maker, fields);
  return { ...api.withToken(body.token), id: body.id };
};

async function guardedRoutes() {
  const { paths } = (await api.anonymous.get('/openapi.json')).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as object)
      .map(([method, entry]) => ({ method, path: path.replace(/\{\w+\}/g, '1'), right: entry['x-right'] }))
      .filter(({ right }) => right),
  );
}

test('every route but the public ones refuses a stranger, an intake token, and a user without its right', async () => {
  const intake = await minted(api.admin, { rights: ['send-alerts'] });
  const rightless = await api.asUser();
  const routes = await guardedRoutes();
  expect(routes.length).toBeGreaterThan(15);
  for (const { method, path, right } of routes) {
    const answer = async (client) => `${method} ${path} ${(await client[method](path)).status}`;
    expect(await answer(api.anonymous)).toMatch(/ 401$/);
    if (right !== 'send-alerts') expect(await answer(intake)).toMatch(/ 403$/);
    if (right !== 'signed-in') expect(await answer(rightless)).toMatch(/ 403$/);
  }
});

test('a token makes none that is wider or lasts longer, and manages no other', async () => {
  const expiresAt = '2999-01-01T00:00:00.000Z';
  const user = await api.asUser({ rights: ['approve', 'use-assistant'] });
  const full = await minted(user);
  const narrow = await minted(user, { rights: ['approve'], expiresAt });

  expect((await mint(narrow)).body).toMatchObject({ rights: ['approve'], expiresAt });
  expect((await mint(narrow, { rights: ['use-assistant'] })).status).toBe(403);
  expect((await mint(narrow, { expiresAt: '3000-01-01' })).status).toBe(403);
  expect((await mint(user, { rights: ['administer'] })).status).toBe(403);
  expect((await mint(user, { userId: api.admin.id })).status).toBe(403);
  expect((await narrow.delete(`/v1/tokens/${full.id}`)).status).toBe(404);
});

test("a narrowed token loses what its user loses, and an admin's keeps its objects", async () => {
  const user = await api.asUser({ rights: ['approve', 'use-assistant'] });
  const narrow = await minted(user, { rights: ['approve'] });
  await api.admin.patch(`/v1/users/${user.id}`, { rights: ['use-assistant'] });
  expect((await narrow.get('/v1/status')).body.rights).toEqual([]);

  const { token } = await minted(api.admin, { rights: ['approve'] });
  expect(await authenticateToken(api.db, token!)).toMatchObject({
    rights: ['approve'],
    grants: { control: [1] },
  });
});

test('a token stops when it is revoked or expires, or its user is disabled', async () => {
  const user = await api.asUser();
  const tokens = [await minted(user), await minted(user), await minted(user)];
  const statuses = () => Promise.all(tokens.map(async (token) => (await token.get('/v1/status')).status));
  expect(await statuses()).toEqual([200, 200, 200]);
  await user.delete(`/v1/tokens/${tokens[0].id}`);
  await api.db.run`update tokens set expires_at = now() where id = ${tokens[1].id}`;
  expect(await statuses()).toEqual([401, 401, 200]);
  await api.admin.patch(`/v1/users/${user.id}`, { enabled: false });
  expect(await statuses()).toEqual([401, 401, 401]);
});

test('users list their own tokens, without the secrets, and a name is used once', async () => {
  const user = await api.asUser();
  await mint(user, { name: 'ci' });
  expect((await mint(user, { name: 'CI' })).status).toBe(409);
  const { items } = (await user.get('/v1/tokens')).body;
  expect(items).toMatchObject([{ name: 'ci' }]);
  expect(items[0]).not.toHaveProperty('token');
});

test('use extends a session, with no write on the requests that follow', async () => {
  const user = await api.asUser();
  await api.db.run`update tokens set expires_at = now() + interval '1 hour' where user_id = ${user.id}`;
  const row = () => api.db.one`
    select xmin::text, expires_at > now() + interval '29 days' as extended from tokens where user_id = ${user.id}`;
  await user.get('/v1/status');
  const first = await row();
  await user.get('/v1/status');
  expect(first).toMatchObject({ extended: true });
  expect(await row()).toEqual(first);
});

test('a token that is in use is announced twice before it expires, and once after', async () => {
  const { db } = api;
  const expiresAt = new Date(Date.now() + 90 * 86_400_000);
  const monitor = await minted(api.admin, { name: 'monitor', rights: ['send-alerts'], expiresAt });
  const script = await minted(api.admin, { name: 'script', expiresAt });
  const abandoned = await minted(api.admin, { name: 'abandoned', expiresAt });
  const unused = await minted(api.admin, { name: 'unused', expiresAt });
  await Promise.all([monitor, abandoned].map((client) => client.get('/v1/status')));

  async function announcedAfter(days: number) {
    const age = `${days} days`;
    await script.get('/v1/status');
    await db.run`delete from messages`;
    await db.run`
      update tokens set created_at = created_at - ${age}::interval, expires_at = expires_at - ${age}::interval,
        last_used_at = last_used_at - ${age}::interval, expiry_announced_at = expiry_announced_at - ${age}::interval
      where id = any(${[monitor, script, abandoned, unused].map(({ id }) => id)})`;
    await announceExpiringTokens(db);
    return db.column`select type || ': ' || split_part(title, ' on ', 1) from messages order by title`;
  }
  const both = (type: string, verb: string) =>
    ['monitor', 'script'].map((name) => `${type}: The token "${name}" of admin ${verb}`);

  expect(await announcedAfter(75)).toEqual([]);
  expect(await announcedAfter(2)).toEqual(both('informational', 'expires'));
  expect(await announcedAfter(1)).toEqual([]);
  expect(await announcedAfter(10)).toEqual(both('alert', 'expires'));
  expect(await announcedAfter(3)).toEqual(both('alert', 'expired'));
  expect(await announcedAfter(1)).toEqual([]);
});
