import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wake } from '../../core/store/outbox';
import { freePort } from '../../embedded/ports';
import { EVERYTHING } from '../../temporal/names';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { CLI, end, launch, useNocturne } from '../support/nocturne';
import { CLIENT, startIdentityProvider, visitor } from './support';

const nocturne = useNocturne();
let provider: Awaited<ReturnType<typeof startIdentityProvider>>;

const PATH = '/v1/sso/provider';
const MAPPINGS = [
  { claim: 'NOC Night', group: 'noc' },
  { claim: 'change-board', group: 'approvers' },
];

const configure = (changes = {}) =>
  nocturne.admin.put(PATH, {
    label: 'Lab ID',
    issuer: provider.issuer,
    ...CLIENT,
    mappings: MAPPINGS,
    ...changes,
  });
const person = (sub: string, more = {}) => ({ sub, preferred_username: sub, groups: ['NOC Night'], ...more });
const lastFailure = async () => (await nocturne.admin.get(PATH)).body.provider.lastFailure;
const userNamed = async (name: string) =>
  (await nocturne.admin.get(`/v1/users?username=${name}`)).body.items[0];

async function logIn(claims: object | null, returnTo?: string) {
  const browser = visitor(nocturne.url);
  return browser.finish(await browser.authorise(await browser.begin(returnTo), claims));
}

beforeAll(async () => {
  const { admin, ok } = nocturne;
  provider = await startIdentityProvider(`${nocturne.url}/v1/sso/callback`);
  await ok(admin.post('/v1/groups', { name: 'noc', rights: ['use-assistant'] }));
  await ok(admin.post('/v1/groups', { name: 'approvers', rights: ['approve'] }));
});
afterAll(() => provider?.close());

test('nothing is offered until it is set up, which needs an address and an issuer that answers', async () => {
  const { admin, ok, url } = nocturne;
  expect((await clientFor(url).get('/v1/sso')).body).toEqual({ label: null, loginUrl: null });
  expect((await clientFor(url).get('/v1/sso/login')).status).toBe(404);
  expect((await configure()).body.reason).toMatch(/Set Server.PublicUrl first/);
  await ok(admin.put('/v1/settings/Server.PublicUrl', { value: url }));

  const refusal = async (changes: object) => (await configure(changes)).body.reason;
  expect(await refusal({ issuer: `${provider.issuer}/other` })).toMatch(/^issuer: cannot read.*HTTP 404/);
  expect(await refusal({ issuer: `http://127.0.0.1:${await freePort()}` })).toMatch(/ECONNREFUSED/);
  expect(await refusal({ scopes: 'profile' })).toMatch(/^scopes: must include openid/);
  expect(await refusal({ mappings: [{ claim: 'a', group: 'admin' }] })).toMatch(/no group named admin/);

  const saved = await ok(configure());
  expect(saved).toMatchObject({ redirectUri: `${url}/v1/sso/callback`, provider: { hasSecret: true } });
  const stored = await nocturne.db
    .column`select client_secret::text || encode(client_secret, 'escape') from sign_on_provider`;
  expect(JSON.stringify([saved, stored, (await admin.get('/v1/audit')).body])).not.toContain('lantern');
  expect(await refusal({ issuer: `${provider.issuer}/other`, clientSecret: undefined })).toMatch(
    /^clientSecret/,
  );
  await ok(configure({ clientSecret: undefined }));
});

describe('once it is set up', () => {
  beforeEach(async () => {
    await nocturne.ok(nocturne.admin.put('/v1/settings/Server.PublicUrl', { value: nocturne.url }));
    await nocturne.ok(configure());
  });

  test('groups follow the claim at every login, also for sessions that are open', async () => {
    const first = await logIn(person('shift-lead', { groups: ['NOC Night', 'change-board', 'canteen'] }));
    expect(first.status.rights.toSorted()).toEqual(['approve', 'use-assistant']);

    const second = await logIn(person('shift-lead', { preferred_username: 'renamed', groups: 'NOC Night' }));
    expect(second.status).toEqual({ ...first.status, rights: ['use-assistant'] });
    expect((await first.get('/v1/status')).body.rights).toEqual(['use-assistant']);
    const { items } = (await nocturne.admin.get('/v1/audit?user=shift-lead')).body;
    expect(items.slice(0, 2)).toMatchObject([
      { operation: 'login', details: { via: 'single sign-on' } },
      { operation: 'sso-groups', details: { joined: [], left: ['approvers'] } },
    ]);
  });

  test('a person in no mapped group gets no account, and one who left loses every token', async () => {
    const stranger = await logIn(person('visitor', { groups: ['noc', 'noc night'] }));
    expect([stranger.problem, stranger.token, await userNamed('visitor')]).toEqual([
      '#sso=no-group',
      undefined,
      undefined,
    ]);
    expect(await lastFailure()).toBe(
      'visitor is in no mapped group. The claim "groups" holds ["noc","noc night"].',
    );

    const leaver = await logIn(person('leaver'));
    const script = clientFor(
      nocturne.url,
      (await nocturne.ok(leaver.post('/v1/tokens', { name: 'cron' }))).token,
    );
    expect((await logIn(person('leaver', { groups: undefined }))).problem).toBe('#sso=no-group');
    expect(await lastFailure()).toMatch(
      /There is no claim "groups". The provider sent: .*preferred_username/,
    );
    expect([(await leaver.get('/v1/status')).status, (await script.get('/v1/status')).status]).toEqual([
      401, 401,
    ]);
    expect((await userNamed('leaver')).groups).toEqual([]);
  });

  describe('between logins', () => {
    async function withWork(sub: string, more = {}) {
      const session = await logIn(person(sub, more));
      const script = clientFor(
        nocturne.url,
        (await nocturne.ok(session.post('/v1/tokens', { name: 'cron' }))).token,
      );
      const task = await nocturne.ok(
        session.post('/v1/tasks', { prompt: 'Look.', startAt: '2999-01-01T00:00:00Z' }),
      );
      const standing = async () => [
        (await script.get('/v1/status')).status,
        (await nocturne.admin.get(`/v1/tasks/${task.id}`)).body.state,
      ];
      const stopped = () => eventually(async () => String(await standing()) === '401,paused');
      return { session, script, standing, stopped };
    }
    async function pass(interval: string, sub: string) {
      const { db } = nocturne;
      await db.run`
        update identities set checked_at = checked_at - ${interval}::interval, valid_until = valid_until - ${interval}::interval
        where subject = ${sub}`;
      await wake(db, 'upkeep', EVERYTHING);
    }

    test('groups follow the provider, and a person who is removed there loses tokens and work in 15 minutes', async () => {
      const { session, script, stopped } = await withWork('removed', {
        groups: ['NOC Night', 'change-board'],
      });
      await provider.setAccount('removed', person('removed'));
      // The provider gives a new refresh token each time, and each check starts the 72 hours again.
      for (let round = 0; round < 2; round++) {
        await pass('71 hours', 'removed');
        await eventually(
          () =>
            nocturne.db
              .first`select from identities where subject = 'removed' and valid_until > now() + '71 hours'`,
        );
      }
      expect((await script.get('/v1/status')).body.rights).toEqual(['use-assistant']);

      await provider.setAccount('removed');
      await pass('15 minutes', 'removed');
      await stopped();
      expect((await session.get('/v1/status')).status).toBe(401);
    });

    test('so does one who leaves every mapped group', async () => {
      const { session, stopped } = await withWork('moved');
      await provider.setAccount('moved', person('moved', { groups: [] }));
      await pass('15 minutes', 'moved');
      await stopped();
      expect((await userNamed(session.status.userName)).groups).toEqual([]);
    });

    test('with no refresh token they stop after 72 hours, and a login brings the tokens back', async () => {
      await nocturne.ok(configure({ offlineAccess: 'off' }));
      const { script, standing, stopped } = await withWork('absent');
      await pass('71 hours', 'absent');
      expect(await standing()).toEqual([200, 'scheduled']);
      await pass('1 hour', 'absent');
      await stopped();
      expect((await script.get('/v1/status')).body.reason).toMatch(/until its user logs in again/);
      await logIn(person('absent'));
      expect(await standing()).toEqual([200, 'paused']);
    });

    test('a provider that cannot answer removes nobody', async () => {
      const { standing } = await withWork('waiting');
      await nocturne.ok(configure({ clientSecret: 'mistyped' }));
      await pass('15 minutes', 'waiting');
      await eventually(async () => (await lastFailure())?.includes('could not be asked'));
      expect(await standing()).toEqual([200, 'scheduled']);
    });
  });

  test('a public client, a claim in the ID token and a mapping for everyone work too', async () => {
    const mappings = [{ claim: '*', group: 'noc' }, MAPPINGS[1]];
    await nocturne.ok(
      configure({ clientId: 'public', clientSecret: null, groupsClaim: 'roles.realm', mappings }),
    );
    expect((await logIn({ sub: 'nameless' })).status).toMatchObject({
      userName: 'user',
      rights: ['use-assistant'],
    });
    expect((await logIn({ sub: 'nameless', roles: { realm: ['change-board'] } })).status.rights).toContain(
      'approve',
    );
  });

  test('a name or an address never leads to an existing account, and the local admin still logs in', async () => {
    const { admin, ok, url } = nocturne;
    const email = 'on-call@example.test';
    await ok(admin.post('/v1/users', { username: email, email, rights: ['administer'] }));
    const logins = [
      await logIn(person('1', { preferred_username: 'Admin' })),
      await logIn(person('2', { preferred_username: 'admin' })),
      await logIn(person('3', { preferred_username: undefined, email, email_verified: true })),
      await logIn(person('4', { preferred_username: 'ai-operator' })),
    ];
    expect(logins.map(({ status }) => [status.userName, ...status.rights])).toEqual(
      ['Admin-2', 'admin-3', `${email}-2`, 'ai-operator-2'].map((name) => [name, 'use-assistant']),
    );
    expect(
      (await clientFor(url).post('/v1/login', { username: 'admin', password: ADMIN_PASSWORD })).status,
    ).toBe(201);
  });

  test('the same subject at another issuer is another person', async () => {
    const { userId } = (await logIn(person('twin'))).status;
    await nocturne.db
      .run`update identities set issuer = 'https://earlier.example.test' where subject = 'twin'`;
    expect((await logIn(person('twin'))).status.userId).not.toBe(userId);
  });

  test('a disabled user stays out', async () => {
    const { userId } = (await logIn(person('suspended'))).status;
    await nocturne.ok(nocturne.admin.patch(`/v1/users/${userId}`, { enabled: false }));
    expect(await logIn(person('suspended'))).toMatchObject({ problem: '#sso=disabled', token: undefined });
    expect(await userNamed('suspended')).toMatchObject({ enabled: false });
  });

  test('a login ends only in the browser that began it, and only once', async () => {
    const [own, other] = [visitor(nocturne.url), visitor(nocturne.url)];
    const othersState = (await other.begin()).searchParams.get('state')!;
    const callback = await own.authorise(await own.begin(), person('bound'));
    expect(await other.finish(callback)).toMatchObject({ problem: '#sso=expired', token: undefined });

    const copy = visitor(nocturne.url);
    for (const [name, value] of own.cookies) copy.cookies.set(name, value);
    const withOthersState = new URL(callback);
    withOthersState.searchParams.set('state', othersState);
    expect(await other.finish(withOthersState)).toMatchObject({ problem: '#sso=provider', token: undefined });

    expect((await own.finish(callback)).status.userName).toBe('bound');
    expect(await copy.finish(callback)).toMatchObject({ problem: '#sso=provider', token: undefined });
    expect(await lastFailure()).toMatch(/invalid_grant/);
  });

  test('an ID token for another nonce, a refusal and a wrong secret each fail with their reason', async () => {
    const browser = visitor(nocturne.url);
    const request = await browser.begin();
    request.searchParams.set('nonce', 'another');
    expect((await browser.finish(await browser.authorise(request, person('nonce')))).token).toBeUndefined();
    expect(await lastFailure()).toMatch(/"nonce"/);

    expect((await logIn(null, '/tasks')).landing).toBe(`${nocturne.url}/tasks#sso=provider`);
    expect(await lastFailure()).toMatch(/access_denied/);

    await nocturne.ok(configure({ clientSecret: 'mistyped' }));
    expect((await logIn(person('secret'))).token).toBeUndefined();
    expect(await lastFailure()).toMatch(/invalid_client/);
  });

  test('one API begins a login and another ends it, on this site', async () => {
    const port = await freePort();
    const second = await launch(['api', '--port', String(port)], nocturne.env);
    try {
      const browser = visitor(nocturne.url);
      const callback = await browser.authorise(
        await browser.begin('//127.0.0.3/elsewhere'),
        person('balanced'),
      );
      callback.port = String(port);
      expect(await browser.finish(callback)).toMatchObject({
        landing: `${nocturne.url}/`,
        status: { userName: 'balanced' },
      });
    } finally {
      await end(second, 'SIGKILL');
    }
  });

  test('use does not put off the end of a session, nor does handing it to the command line', async () => {
    const session = await logIn(person('terminal'));
    const { token } = await nocturne.ok(session.post('/v1/login/cli'));
    const folder = mkdtempSync(join(tmpdir(), 'nocturne-sso-'));
    const env = { NOCTURNE_URL: nocturne.url, XDG_CONFIG_HOME: folder };
    const cli = (args: string[], input = '') =>
      execFileSync(process.execPath, [CLI, ...args], { env, input, encoding: 'utf8', stdio: 'pipe' });
    expect(cli(['login', '--sso'], `${token}\n`)).toMatch(/as terminal\./);
    expect(JSON.parse(cli(['task', 'list', '--json']))).toBeDefined();
    rmSync(folder, { recursive: true });

    const { items } = await nocturne.ok(session.get('/v1/tokens?kind=session'));
    expect(
      items.map(({ expiresAt, createdAt }) =>
        Math.round((Date.parse(expiresAt) - Date.parse(createdAt)) / 3_600_000),
      ),
    ).toEqual([12, 12]);
    const narrowed = await nocturne.ok(
      session.post('/v1/tokens', { name: 'narrow', rights: ['use-assistant'] }),
    );
    expect((await clientFor(nocturne.url, narrowed.token).post('/v1/login/cli')).status).toBe(403);
  });

  test('turning it off ends its sessions and no others', async () => {
    const session = await logIn(person('last'));
    expect((await session.delete(PATH)).status).toBe(403);
    await nocturne.ok(nocturne.admin.delete(PATH));
    expect((await session.get('/v1/status')).status).toBe(401);
    expect((await nocturne.admin.get(PATH)).body.provider).toBeNull();
  });

  describeInBrowser('in a browser', () => {
    const browser = useBrowser();

    test('a person is turned away, an admin maps their group, and they land on the page that they wanted', async () => {
      const page = await browser.newPage(nocturne.url, { otherOrigin: provider.issuer });
      await page.goto('/cli-login');
      await page.getByRole('link', { name: 'Log in with Lab ID' }).click();
      await page
        .locator('input[name=claims]')
        .fill(JSON.stringify(person('day-shift', { groups: ['NOC Day'] })));
      await page.getByRole('button', { name: 'Sign in' }).click();
      await page.getByText('You are in no group that may use Nocturne').waitFor();
      await expectAccessible(page);

      const admin = await browser.open(`${nocturne.url}/admin/sign-on`);
      await admin.getByText('holds ["NOC Day"]').waitFor();
      await admin.getByRole('button', { name: 'Edit' }).click();
      await admin.getByRole('button', { name: 'Add mapping' }).click();
      await admin.getByLabel('Value 3').fill('NOC Day');
      await admin.getByLabel('Group 3').selectOption('noc');
      // With this, the provider does not show its page a second time.
      await admin.getByLabel('Offline access').selectOption('preapproved');
      await expectAccessible(admin);
      await admin.getByRole('button', { name: 'Save' }).click();
      await admin.getByText('NOC Day gives noc').waitFor();

      await page.getByRole('link', { name: 'Log in with Lab ID' }).click();
      await page.getByRole('button', { name: 'Show a token' }).click();
      const token = await page.locator('pre').innerText();
      expect((await clientFor(nocturne.url, token).get('/v1/status')).body.userName).toBe('day-shift');
    });
  });
});
