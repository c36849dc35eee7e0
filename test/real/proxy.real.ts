import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer, type Server } from 'node:tls';
import { freePort } from '../../embedded/ports';
import { serveDesk } from '../mcp/support';
import { startWorkspace, TOKENS } from '../slack/workspace';
import { serve, startNetbox, V1_TOKEN } from '../sources/servers';
import { eventually } from '../support/eventually';
import { end, type Nocturne, startNocturne } from '../support/nocturne';

/** Only the proxy can resolve these, through a hosts file of its own. So what arrives has passed it. */
const OUTSIDE = 'outside.test';
const FORBIDDEN = 'forbidden.test';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-proxy-'));
const fronts: Server[] = [];
let pem: string;
let proxy: ChildProcess;
let proxyLog = '';
let proxyHost: string;
let nocturne: Nocturne;

function saved(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function startTinyproxy() {
  const port = await freePort();
  const hosts = saved('hosts', `127.0.0.1 ${OUTSIDE} ${FORBIDDEN}\n`);
  const filter = saved('filter', `${FORBIDDEN}\n`);
  const config = saved(
    'tinyproxy.conf',
    `Port ${port}\nListen 127.0.0.1\nTimeout 60\nLogLevel Info\nBasicAuth ops heron4417\nFilter "${filter}"\n`,
  );
  const script = 'mount --bind "$1" /etc/hosts && exec tinyproxy -d -c "$2"';
  proxy = spawn('unshare', ['--mount', 'sh', '-c', script, 'sh', hosts, config]);
  for (const stream of [proxy.stdout, proxy.stderr]) stream?.on('data', (chunk) => (proxyLog += chunk));
  await eventually(() => proxyLog.includes('Accepting connections'));
  return `127.0.0.1:${port}`;
}

/** Puts TLS in front of a loopback server, and returns its address as seen through the proxy. */
async function outside(url: string) {
  const { port, pathname } = new URL(url);
  const front = createServer({ key: pem, cert: pem }, (client) => {
    const server = connect(Number(port), '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => socket.destroy());
    client.pipe(server).pipe(client);
  }).listen(0, '127.0.0.1');
  fronts.push(front);
  await once(front, 'listening');
  return `https://${OUTSIDE}:${(front.address() as AddressInfo).port}${pathname === '/' ? '' : pathname}`;
}

const answering = (body: unknown) => serve((app) => app.use((_, response) => void response.json(body)));
const set = (name: string, value: unknown) =>
  nocturne.ok(nocturne.admin.put(`/v1/settings/${name}`, { value }));

async function tryWebhook(name: string, url: string) {
  await nocturne.ok(nocturne.admin.post('/v1/channels', { name, destination: { kind: 'webhook', url } }));
  return (await nocturne.admin.post(`/v1/channels/${name}/test`)).body;
}

beforeAll(async () => {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout - -addext subjectAltName=DNS:${OUTSIDE},IP:127.0.0.1`;
  pem = execFileSync('openssl', request.split(' '), { encoding: 'utf8', stdio: 'pipe' });
  proxyHost = await startTinyproxy();
  nocturne = await startNocturne({
    // With no attempts, a request that misses the proxy fails without asking a name server.
    env: {
      RES_OPTIONS: 'attempts:0',
      HTTPS_PROXY: `http://ops:heron4417@${proxyHost}`,
      NODE_EXTRA_CA_CERTS: saved('ca.pem', pem),
    },
  });
}, 120_000);

afterAll(async () => {
  await nocturne?.stop();
  await end(proxy, 'SIGKILL');
  for (const front of fronts) front.close();
  rmSync(folder, { recursive: true });
});

test("a webhook arrives, without the proxy's login", async () => {
  const receiver = await answering({});
  expect(await tryWebhook('far', await outside(receiver.url))).toMatchObject({ sent: true });
  expect(receiver.requests).toMatchObject([{ body: { title: 'A test from Nocturne' } }]);
  expect(receiver.requests[0]!.headers).not.toHaveProperty('proxy-authorization');
});

test('loopback is reached directly', async () => {
  const url = (await outside((await answering({})).url)).replace(OUTSIDE, '127.0.0.1');
  expect(await tryWebhook('near', url)).toMatchObject({ sent: true });
  expect(proxyLog).not.toContain(new URL(url).host);
});

test('a host that the proxy forbids is reported with the way round it', async () => {
  const reason = `the proxy ${proxyHost} answered 403. To reach ${FORBIDDEN} directly, add it to NO_PROXY`;
  expect((await tryWebhook('barred', `https://${FORBIDDEN}:1/hook`)).error).toContain(reason);
  await nocturne.ok(
    nocturne.admin.post('/v1/sources', { name: 'barred', kind: 'http', url: `https://${FORBIDDEN}:1` }),
  );
  expect((await nocturne.admin.post('/v1/sources/barred/test')).body.text).toContain(reason);
});

test('NetBox is synced', async () => {
  const netbox = await startNetbox([{ id: 1, name: 'sw1', address: '127.0.3.1' }]);
  await nocturne.ok(nocturne.admin.post('/v1/objects', { class: 'container', name: 'NetBox' }));
  const source = { name: 'netbox', kind: 'netbox', container: 'NetBox', login: { token: V1_TOKEN } };
  await nocturne.ok(nocturne.admin.post('/v1/sources', { ...source, url: await outside(netbox.url) }));
  expect(await nocturne.ok(nocturne.admin.post('/v1/sources/netbox/sync', {}))).toMatchObject({ created: 1 });
});

test('Slack is reached, and its WebSocket too', async () => {
  let origin = '';
  const slack = await startWorkspace(() => origin);
  try {
    const apiUrl = await outside(slack.apiUrl);
    origin = `wss://${new URL(apiUrl).host}`;
    await nocturne.ok(nocturne.admin.put('/v1/slack', { ...TOKENS, apiUrl }));
    const member = slack.member('U1');
    await member.write('Is anything down?');
    await member.reads(/link/i);
    await nocturne.ok(nocturne.admin.delete('/v1/slack'));
    await eventually(() => slack.openSockets() === 0);
  } finally {
    slack.close();
  }
});

test("an MCP server's tools are listed", async () => {
  const { connection } = await serveDesk();
  const server = {
    name: 'desk',
    description: 'Tickets',
    connection: { ...connection, url: await outside(connection.url) },
  };
  expect((await nocturne.ok(nocturne.admin.post('/v1/mcp-servers', server))).tools).not.toHaveLength(0);
});

test("an identity provider's configuration is read", async () => {
  const configuration = { issuer: '' };
  const provider = await answering(configuration);
  configuration.issuer = await outside(provider.url);
  const settings = { issuer: configuration.issuer, clientId: 'nocturne', mappings: [] };
  await set('Server.PublicUrl', nocturne.url);
  await nocturne.ok(nocturne.admin.put('/v1/sso/provider', settings));
  expect(provider.requests.map(({ path }) => path)).toEqual(['/.well-known/openid-configuration']);
});

test('WHOIS asks its bootstrap server', async () => {
  const rdap = await answering({ services: [] });
  await set('Lookups.RdapBootstrap', await outside(rdap.url));
  await nocturne.admin.post('/v1/lookups/whois', { query: 'example.com' });
  expect(rdap.requests.map(({ path }) => path)).toEqual(['/dns.json']);
});

test('the heartbeat is sent and Alertmanager is asked', async () => {
  const [watchdog, alertmanager] = await Promise.all([answering({}), answering([])]);
  await set('Alerts.AlertmanagerUrls', [await outside(alertmanager.url)]);
  await set('Heartbeat.Url', await outside(watchdog.url));
  await eventually(() => watchdog.requests.length > 0 && alertmanager.requests.length > 0, 90_000);
}, 120_000);
