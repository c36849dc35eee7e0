import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { useNocturne } from '../support/nocturne';

const nocturne = useNocturne();

describe('serving the console', () => {
  const HTML = { Accept: 'text/html,*/*;q=0.8' };

  test('any address that a browser opens gets the page, under a policy with no inline or outside source', async () => {
    const { status, body, headers } = await clientFor(nocturne.url).get('/approvals/7', HTML);
    expect(status).toBe(200);
    expect(headers.get('Content-Security-Policy')).toMatch(/^default-src 'none'(;[a-z-]+ '(self|none)')+$/);
    expect(headers.get('Cache-Control')).toBe('no-store');

    const script = await clientFor(nocturne.url).get(/src="([^"]+)"/.exec(body)![1]!);
    expect(script.headers.get('Cache-Control')).toContain('immutable');
  });

  test.each([
    ['/v1/nothing', HTML],
    ['/assets/gone.js', HTML],
    ['/healthzz', {}],
  ])('%s is not found', async (path, headers) => {
    expect((await clientFor(nocturne.url).get(path, headers)).status).toBe(404);
  });

  test('an API token does not become a cookie, nor does any token from another site', async () => {
    const { token } = await nocturne.ok(nocturne.admin.post('/v1/tokens', { name: 'scripts' }));
    expect((await clientFor(nocturne.url, token).post('/v1/login/cookie')).status).toBe(400);
    expect(
      (await nocturne.admin.post('/v1/login/cookie', {}, { 'Sec-Fetch-Site': 'same-site' })).status,
    ).toBe(403);
  });

  test("a run's link leads into its own namespace in the Temporal UI", async () => {
    const headers = { Authorization: `Bearer ${nocturne.admin.token}` };
    const response = await fetch(`${nocturne.url}/v1/workflows/run-12`, { headers, redirect: 'manual' });
    expect(response.headers.get('Location')).toBe(
      `/temporal/namespaces/${nocturne.env.TEMPORAL_NAMESPACE}/workflows/run-12`,
    );
  });
});

describeInBrowser('logging in to the console', () => {
  const browser = useBrowser();
  const sessionOf = async (username: string) =>
    (await clientFor(nocturne.url).post('/v1/login', { username, password: ADMIN_PASSWORD })).body.token;

  test('a wrong password is told, the right one opens the page that was asked for, and logging out ends it', async () => {
    const page = await browser.newPage(nocturne.url);
    await page.goto('/no/such/page');
    await expectAccessible(page);
    await page.getByLabel('User name').fill('admin');
    await page.getByLabel('Password').fill('not it');
    await page.keyboard.press('Enter');
    await page.getByText('Wrong user name or password').waitFor();
    await page.getByLabel('Password').fill(ADMIN_PASSWORD);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'No such page' }).waitFor();
    await expectAccessible(page);

    await page.getByRole('button', { name: 'Log out' }).click();
    await page.getByLabel('Password').waitFor();
    expect((await page.request.get('/v1/status')).status()).toBe(401);
  });

  test("a link's token becomes the cookie and leaves the address, but never replaces a session", async () => {
    const page = await browser.newPage(nocturne.url);
    await page.goto(`/#token=${await sessionOf('admin')}`);
    await page.getByRole('button', { name: 'Log out' }).waitFor();
    expect(page.url()).toBe(`${nocturne.url}/`);
    expect(await page.evaluate('document.cookie + JSON.stringify(localStorage)')).not.toContain('noc_');

    const other = await nocturne.addUser([]);
    await page.goto(`/inbox#token=${await sessionOf(other.name)}`);
    await page.getByRole('button', { name: 'Log out' }).waitFor();
    expect(await (await page.request.get('/v1/status')).json()).toMatchObject({ userName: 'admin' });
  });

  test('a dead link says so', async () => {
    const page = await browser.newPage(nocturne.url);
    await page.goto('/#token=noc_gone');
    await page.getByText('The link did not log you in').waitFor();
    expect(page.url()).not.toContain('token');
  });

  test('a user who is disabled loses the page at once', async () => {
    const user = await nocturne.addUser([]);
    const page = await browser.open(nocturne.url, { username: user.name });
    await page.getByRole('button', { name: 'Log out' }).waitFor();
    await nocturne.ok(nocturne.admin.patch(`/v1/users/${user.id}`, { enabled: false }));
    await page.getByLabel('Password').waitFor();
    expect(await page.getByRole('navigation').count()).toBe(0);
  });
});
