import { ensureAdmin, resetAdmin, updateUser } from '../../core/access/users';
import { serveApi, startApi, type TestApi } from '../support/api';
import { openDatabase } from '../support/database';
import { eventually } from '../support/eventually';

const password = 'correct horse';

let api: TestApi;
beforeAll(async () => {
  process.env.NOCTURNE_TRUST_PROXY = 'loopback';
  api = await startApi();
  delete process.env.NOCTURNE_TRUST_PROXY;
});
afterEach(() => api.db.run`delete from login_failures`);
afterAll(() => api.close());

const logIn = (username, given, from = '127.0.0.1', server: Pick<TestApi, 'anonymous'> = api) =>
  server.anonymous.post('/v1/login', { username, password: given }, { 'X-Forwarded-For': from });

const recordFailures = (username, address, count) => api.db.run`
  insert into login_failures (account, address)
  select sha256(convert_to(${username}, 'utf8')), ${address} from generate_series(1, ${count})`;

test('a login gives a token that works until logout, and neither secret is stored', async () => {
  const user = await api.asUser({ password, rights: ['approve'] });
  const { status, body } = await logIn(user.name.toUpperCase(), password);
  expect(status).toBe(201);
  const stored = await api.db.column`
    select t::text from tokens t union all select p::text from principals p union all select a::text from audit a`;
  expect(stored.join()).not.toMatch(new RegExp(`${body.token}|${password}`));

  const session = api.withToken(body.token);
  expect((await session.get('/v1/status')).body).toEqual({
    userId: user.id,
    userName: user.name,
    hasControl: false,
    rights: ['approve'],
  });
  expect((await session.post('/v1/logout')).status).toBe(204);
  expect((await session.get('/v1/status')).status).toBe(401);
});

test('a wrong password reads the same as an unknown, disabled or built-in user', async () => {
  const disabled = await api.asUser({ password });
  await api.admin.patch(`/v1/users/${disabled.id}`, { enabled: false });
  for (const name of ['admin', 'nobody', disabled.name, 'ai-operator']) {
    expect(await logIn(name, password)).toMatchObject({
      status: 401,
      body: { reason: 'Wrong user name or password' },
    });
  }
});

test('guesses sent at once to two APIs meet one limit, which passes with time', async () => {
  const user = await api.asUser({ password });
  const second = await serveApi({ services: api.services });
  await recordFailures(user.name, '127.0.0.1', 8);
  // The second API trusts no proxy, so the address that it is told is ignored.
  const guesses = await Promise.all(
    Array.from({ length: 20 }, (_, n) =>
      n % 2 ? logIn(user.name, 'guess') : logIn(user.name, 'guess', `127.9.9.${n}`, second),
    ),
  );
  await second.close();
  expect(guesses.filter(({ status }) => status === 429).length).toBeGreaterThanOrEqual(17);

  const refused = await logIn(user.name, password);
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get('Retry-After'))).toBeGreaterThan(0);
  await api.db.run`update login_failures set time = time - interval '10 minutes'`;
  expect((await logIn(user.name, password)).status).toBe(201);
});

test('strangers cannot lock a user out of an address that they have used', async () => {
  const user = await api.asUser({ password });
  await logIn(user.name, password, '127.1.1.1');
  await recordFailures(user.name, '127.6.6.6', 50);
  expect((await logIn(user.name, 'guess', '127.7.7.7')).status).toBe(429);
  expect((await logIn('another', 'guess', '127.6.6.6')).status).toBe(429);
  expect((await logIn(user.name, password, '127.1.1.1')).status).toBe(201);
});

test('changing a password needs the old one, and ends the other sessions', async () => {
  const user = await api.asUser({ password });
  const other = api.withToken((await logIn(user.name, password)).body.token);
  const wrong = await user.post('/v1/password', { currentPassword: 'guess', newPassword: 'battery staple' });
  expect(wrong).toMatchObject({ status: 400, body: { reason: 'currentPassword: wrong password' } });
  expect(await api.db.all`select from login_failures`).toHaveLength(1);

  await user.post('/v1/password', { currentPassword: password, newPassword: 'battery staple' });
  expect((await other.get('/v1/status')).status).toBe(401);
  expect((await user.get('/v1/status')).status).toBe(200);
  expect((await logIn(user.name, 'battery staple')).status).toBe(201);
});

test('a login that is under way does not outlive a new password', async () => {
  const user = await api.asUser({ password });
  let login;
  await api.db.transaction(async (tx) => {
    await updateUser(tx, user.id, { password: 'battery staple' });
    login = logIn(user.name, password);
    await eventually(
      () => api.db.first`
      select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
    );
  });
  expect((await login).status).toBe(401);
});

test('of several first starts, exactly one makes the admin and learns the password', async () => {
  const { db, close } = await openDatabase();
  const passwords = await Promise.all([
    ensureAdmin(db, undefined),
    ensureAdmin(db, ''),
    ensureAdmin(db, undefined),
  ]);
  await close();
  expect(passwords.filter(Boolean)).toEqual([expect.stringMatching(/^\w{24}$/)]);
});

test('a later start leaves the password alone, and a reset lets a locked-out admin in', async () => {
  await ensureAdmin(api.db, password);
  expect((await logIn('admin', password)).status).toBe(401);
  await recordFailures('admin', '127.0.0.1', 50);
  expect((await logIn('admin', await resetAdmin(api.db))).status).toBe(201);
  expect((await api.admin.get('/v1/status')).status).toBe(401);
});
