import { once } from 'node:events';
import { createServer } from 'node:http';
import { ADMIN_PASSWORD, startApi, type TestApi } from '../support/api';

const temporalUi = createServer((request, response) => {
  response.writeHead(200, { 'Content-Type': 'application/json', 'Set-Cookie': '_csrf=theirs' });
  response.end(JSON.stringify({ url: request.url, headers: request.headers }));
});

let api: TestApi;
let name: string;
let Cookie: string;
beforeAll(async () => {
  await once(temporalUi.listen(0, '127.0.0.1'), 'listening');
  api = await startApi({ temporalUiUrl: `http://127.0.0.1:${(temporalUi.address() as any).port}/temporal` });
  name = `nocturne_session_${new URL(api.url).port}`;
  Cookie = `${name}=${api.admin.token}`;
});
afterAll(async () => {
  temporalUi.close();
  await api.close();
});

const basic = (password) => ({ Authorization: `Basic ${btoa(`admin:${password}`)}` });

test('a browser gets its token only as a cookie that scripts cannot read', async () => {
  const login = await api.anonymous.post('/v1/login', {
    username: 'admin',
    password: ADMIN_PASSWORD,
    cookie: true,
  });
  const [cookie] = login.headers.getSetCookie();
  expect(login.body).not.toHaveProperty('token');
  expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);

  const own = { Cookie: cookie.split(';')[0], Origin: api.url };
  expect((await api.anonymous.post('/v1/logout', undefined, own)).headers.get('Set-Cookie')).toContain(
    '1970',
  );
  expect((await api.anonymous.get('/v1/status', own)).status).toBe(401);
});

test('an instance on another port has a cookie of its own', async () => {
  const other = `nocturne_session_1=${api.admin.token}`;
  expect((await api.anonymous.get('/v1/status', { Cookie: other })).status).toBe(401);
  expect((await api.anonymous.get('/v1/status', { Cookie: `${other}x; ${Cookie}` })).status).toBe(200);
});

test.each([
  { 'Sec-Fetch-Site': 'cross-site' },
  { 'Sec-Fetch-Site': 'same-site', 'Sec-Fetch-Dest': 'document' },
  { Origin: 'http://127.0.0.1:1' },
  { Origin: 'null' },
])('what a browser adds by itself is refused from elsewhere: %j', async (from) => {
  expect((await api.anonymous.post('/v1/tokens', { name: 'x' }, { Cookie, ...from })).status).toBe(403);
  expect((await api.anonymous.post('/temporal/api', {}, { ...basic(ADMIN_PASSWORD), ...from })).status).toBe(
    403,
  );
});

test("the Temporal UI gets an admin's request without our credentials", async () => {
  const { body } = await api.admin.get('/temporal/namespaces?x=1', {
    Cookie: `${Cookie}; nocturne_session_1=other; _csrf=theirs`,
  });
  expect(body.url).toBe('/temporal/namespaces?x=1');
  expect(body.headers.cookie).toBe('_csrf=theirs');
  expect(JSON.stringify(body)).not.toContain(api.admin.token);
  expect((await (await api.asUser({ rights: ['approve'] })).get('/temporal/')).status).toBe(403);
});

test("without a session, the browser's own prompt leads to one", async () => {
  for (const headers of [{}, basic('guess'), { Cookie: `${name}=ended` }]) {
    const refused = await api.anonymous.get('/temporal/', headers);
    expect([refused.status, refused.headers.get('WWW-Authenticate')]).toEqual([
      401,
      expect.stringMatching(/^Basic/),
    ]);
  }
  const { body, headers } = await api.anonymous.get('/temporal/', basic(ADMIN_PASSWORD));
  expect(body.headers).not.toHaveProperty('authorization');
  expect(headers.getSetCookie()).toEqual([expect.stringContaining(`${name}=`), '_csrf=theirs']);
  expect((await api.anonymous.get('/v1/status', basic(ADMIN_PASSWORD))).status).toBe(401);
});

test('a Temporal UI that is down is a 502', async () => {
  temporalUi.close().closeAllConnections();
  expect(await api.admin.get('/temporal/')).toMatchObject({
    status: 502,
    body: { reason: expect.any(String) },
  });
});
