import { execFileSync } from 'node:child_process';
import { getObject } from '../../core/estate/object-views';
import { selectNodes } from '../../core/estate/objects';
import { matchAlertNodes } from '../../features/alerts/match-nodes';
import { SourceClient } from '../../features/sources/client';
import { syncWhenDue } from '../../features/sources/schedule';
import { peersOf } from '../../features/topology/links';
import { startApi, type TestApi } from '../support/api';
import {
  type Device,
  LIBRENMS_TOKEN,
  NETXMS_LOGIN,
  serve,
  startLibrenms,
  startNetbox,
  startNetxms,
  V1_TOKEN,
  V2_TOKEN,
} from './servers';

let api: TestApi;
let serial = 0;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.close());

async function addSource(fields: object) {
  const name = `source-${++serial}`;
  const container = (await api.admin.post('/v1/objects', { class: 'container', name })).body.id;
  const created = await api.admin.post('/v1/sources', { name, container, ...fields });
  expect(created.body).toMatchObject({ name });
  const path = `/v1/sources/${name}`;
  const sync = async (options = {}) => (await api.admin.post(`${path}/sync`, options)).body;
  return {
    id: created.body.id,
    container,
    path,
    sync,
    test: async () => (await api.admin.post(`${path}/test`)).body,
  };
}

/** A NetBox of `count` devices, the first two cabled together. */
async function withNetbox(count: number, fields = {}) {
  const prefix = `nb${++serial}`;
  const devices: Device[] = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    name: `${prefix}-${index + 1}`,
    address: `127.3.${serial}.${index + 1}`,
    platform: 'Cisco IOS XE',
    site: 'Oslo',
    role: 'Core',
  }));
  const netbox = await startNetbox(devices, { cables: [[1, 'GigabitEthernet0/1', 2, 'Gi0/2']] });
  const source = await addSource({ kind: 'netbox', url: netbox.url, login: { token: V2_TOKEN }, ...fields });
  return { ...source, netbox, devices, names: devices.map(({ name }) => name!) };
}

async function node(name: string): Promise<any> {
  const [id] = await api.db.column<number>`select id from objects where name = ${name}`;
  return id ? getObject(api.db, api.admin.actor, id) : undefined;
}
const edit = async (name: string, changes: object) =>
  api.admin.patch(`/v1/objects/${(await node(name)).id}`, changes);
const peers = async (name: string) => peersOf(api.db, api.admin.actor, (await node(name)).id);
const fleet = async (container: number) =>
  (await selectNodes(api.db, api.admin.actor, { container })).map(({ name }) => name);

test('a preview changes nothing, a sync does what it showed, and the next does nothing', async () => {
  const { sync, netbox, devices, names, path } = await withNetbox(5, { virtualMachines: true });
  Object.assign(devices[2]!, { status: 'planned', platform: 'PAN-OS', address: '::1' });
  Object.assign(devices[3]!, { address: undefined });
  Object.assign(devices[4]!, { name: null });
  netbox.data.machines = [{ id: 1, name: 'vm-1', address: '127.3.0.1', platform: 'Debian 12' }];

  const preview = await sync({ dryRun: true });
  expect(preview).toMatchObject({ outcome: 'complete', listed: 6, created: 4, linksAdded: 1 });
  expect(preview.notes.map(({ examples }) => examples)).toEqual([['pan-os'], [names[3]], ['id 5']]);
  expect(await node(names[0]!)).toBeUndefined();
  expect((await api.admin.get(path)).body.lastSync).toBeNull();

  expect(await sync()).toEqual(preview);
  const first = await node(names[0]!);
  expect(first).toMatchObject({
    address: devices[0]!.address,
    platform: 'ios',
    tags: ['role:core', 'status:active'],
  });
  expect(first.ancestors.at(-1).name).toBe('Oslo');
  expect(await node(names[2]!)).toMatchObject({ managed: false, platform: null, address: '::1' });
  expect(await node('vm-1')).toMatchObject({ platform: 'linux', managed: true });
  expect(await peers(names[1]!)).toMatchObject([
    { localPort: 'Gi0/2', nodeId: first.id, port: 'GigabitEthernet0/1' },
  ]);
  expect(await sync()).toMatchObject({ changes: [], held: [], linksAdded: 0, linksRemoved: 0 });
});

test('a node that leaves is archived, and comes back as itself, even under a new id', async () => {
  const { sync, devices, names, container } = await withNetbox(4);
  await sync();
  const before = await node(names[3]!);
  const gone = devices.pop()!;
  devices[2]!.address = gone.address;
  expect(await sync()).toMatchObject({ archived: 1, held: [] });
  await api.admin.patch(`/v1/objects/${container}`, { managed: true });
  expect(await node(names[3]!)).toMatchObject({ managed: false, archivedAt: expect.anything() });
  expect(await fleet(container)).toEqual(names.slice(0, 3));
  expect((await matchAlertNodes(api.db, [gone.address!]))(gone.address!)).toBe((await node(names[2]!)).id);

  devices.push({ ...gone, id: 77 });
  expect(await sync()).toMatchObject({ restored: 1, created: 0 });
  expect(await node(names[3]!)).toEqual(before);
});

test('a node that was taken out of the archive by hand stays out', async () => {
  const { sync, devices, names, container } = await withNetbox(3);
  await sync();
  devices.pop();
  await sync();
  await edit(names[2]!, { managed: true });
  expect(await sync()).toMatchObject({ changes: [] });
  expect(await fleet(container)).toEqual(names);
});

test('local edits stay, while the fields that were left alone follow the source', async () => {
  const { sync, devices, names } = await withNetbox(2);
  await sync();
  await edit(names[0]!, { address: '127.9.9.9', managed: false, tags: ['mine', 'role:core'] });
  for (const device of devices)
    Object.assign(device, { address: '127.8.8.8', role: 'Edge', name: `${device.name}x` });
  const report = await sync();
  expect(report).toMatchObject({ updated: 2, linksAdded: 0, linksRemoved: 0 });
  expect(report.notes).toContainEqual({
    text: 'Kept: the address that was set here',
    count: 1,
    examples: [names[0]],
  });
  expect(await node(`${names[0]}x`)).toMatchObject({
    address: '127.9.9.9',
    managed: false,
    tags: ['mine', 'role:edge'],
  });
  expect(await node(`${names[1]}x`)).toMatchObject({
    address: '127.8.8.8',
    tags: ['status:active', 'role:edge'],
  });
  expect(await peers(`${names[0]}x`)).toMatchObject([{ name: `${names[1]}x` }]);
});

test('a node that the source does not own is left alone, until it is adopted', async () => {
  const { sync, devices, names, netbox } = await withNetbox(2);
  await api.admin.post('/v1/objects', { class: 'node', name: names[0], address: '127.7.7.7' });
  const before = await node(names[0]!);
  expect(await sync()).toMatchObject({ created: 1, notes: [{ text: 'Skipped: another node has its name' }] });
  expect(await node(names[0]!)).toEqual(before);

  const rival = await addSource({ kind: 'netbox', url: netbox.url, login: { token: V1_TOKEN } });
  expect(await sync({ adopt: true })).toMatchObject({ updated: 1, held: [expect.stringContaining('site:')] });
  expect(await node(names[0]!)).toMatchObject({ address: devices[0]!.address, parentId: before.parentId });
  expect(await rival.sync({ adopt: true })).toMatchObject({ changes: [] });
});

describe('nothing is removed', () => {
  const faults: [string, string, (response) => unknown][] = [
    [
      'a refused token',
      '403 to /api/dcim/devices/: Token expired',
      (it) => it.status(403).json({ detail: 'Token expired' }),
    ],
    ['a login page', 'with JSON', (it) => it.send('<html>Log in</html>')],
    ['a broken connection', 'did not answer', (it) => it.socket.destroy()],
    ['a page that is cut short', 'did not page', (it) => it.json({ count: 2, results: [] })],
    ['another shape', 'unexpected reply', (it) => it.json({ count: 1, results: [{ id: 3 }] })],
    ['a long wait', '429', (it) => it.status(429).set('Retry-After', '3600').end()],
    [
      'a redirect elsewhere',
      'not followed',
      (it) => it.status(302).set('Location', 'http://127.0.0.1:9/').end(),
    ],
  ];
  test.each(faults)('after %s on the second page', async (_, problem, answer) => {
    const { sync, netbox, names, container, path } = await withNetbox(4);
    await sync();
    netbox.fault = ({ query }, response) => query.id__gt && answer(response);
    expect(await sync()).toMatchObject({ outcome: 'failed', problems: [expect.stringContaining(problem)] });
    expect((await api.admin.get(path)).body.lastSync.outcome).toBe('failed');
    expect(await fleet(container)).toEqual(names);
  });

  test('when the links cannot be read', async () => {
    const { sync, netbox, devices, names, container } = await withNetbox(5);
    await sync();
    devices.pop();
    netbox.fault = ({ path }, response) => path.includes('interfaces') && response.status(403).json({});
    expect(await sync()).toMatchObject({ outcome: 'partial', archived: 0, linksRemoved: 0, heldCount: 1 });
    expect(await fleet(container)).toEqual(names);
    expect(await peers(names[0]!)).toHaveLength(1);
  });

  test('that a deletion between two pages would hide', async () => {
    const { sync, netbox, devices } = await withNetbox(6);
    await sync();
    netbox.fault = ({ query }) => void (query.id__gt === '2' && devices[0]!.id === 1 && devices.shift());
    expect(await sync()).toMatchObject({ listed: 6, archived: 0 });
  });

  test('from a list that is empty or much shorter, until just that is confirmed', async () => {
    const { sync, devices, names, container } = await withNetbox(6);
    await sync();
    devices.splice(3);
    const shorter = await sync();
    expect(shorter).toMatchObject({ archived: 0, heldCount: 3 });
    devices.splice(0);
    const empty = await sync({ confirm: shorter.confirmation });
    expect(empty).toMatchObject({ archived: 0, linksRemoved: 0, heldCount: 7 });
    expect(await fleet(container)).toEqual(names);
    expect(await sync({ confirm: empty.confirmation })).toMatchObject({
      archived: 6,
      linksRemoved: 1,
      held: [],
    });
    expect(await fleet(container)).toEqual([]);
  });
});

test('a node is managed while it is active, unless its container is not', async () => {
  const { sync, devices, names, container } = await withNetbox(1);
  const managedWhen = async (status: string) => {
    devices[0]!.status = status;
    await sync();
    return (await node(names[0]!)).managed;
  };
  expect([await managedWhen('planned'), await managedWhen('active'), await managedWhen('offline')]).toEqual([
    false,
    true,
    false,
  ]);
  await api.admin.patch(`/v1/objects/${container}`, { managed: false });
  expect(await managedWhen('active')).toBe(false);
});

test('a certificate is verified, against the authority that is given', async () => {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout - -addext subjectAltName=IP:127.0.0.1';
  const pem = execFileSync('openssl', request.split(' '), { encoding: 'utf8', stdio: 'pipe' });
  const server = await serve(() => {}, { key: pem, cert: pem });
  const { test: tryIt, path } = await addSource({
    kind: 'http',
    url: server.url,
    login: { token: V1_TOKEN },
  });
  expect(await tryIt()).toEqual({ ok: false, text: expect.stringContaining('self-signed certificate') });
  expect(server.requests).toEqual([]);

  expect((await api.admin.patch(path, { ca: pem })).body.reason).toMatch(/^ca: .*private key/);
  const { body: source } = await api.admin.patch(path, {
    ca: pem.slice(pem.indexOf('-----BEGIN CERTIFICATE')),
  });
  expect(await tryIt()).toMatchObject({ ok: true });
  const client = await SourceClient.open({ ...api.services, signal: new AbortController().signal }, source);
  const denied = new Error('Not yours to send');
  await expect(client.send('a', { method: 'POST', claim: () => Promise.reject(denied) })).rejects.toBe(
    denied,
  );
  await client.send('b', { method: 'POST', claim: async () => {} });
  expect(server.requests.map(({ url }) => url)).toEqual(['/', '/b']);
});

test('a busy server is asked again', async () => {
  const { sync, netbox } = await withNetbox(1);
  netbox.fault = (_, response) =>
    netbox.requests.length === 1 && response.status(429).set('Retry-After', '0.01').end();
  expect(await sync()).toMatchObject({ outcome: 'complete', created: 1 });
});

test('a new node, address, platform or site waits for an admin where a login is at stake, and the host keys follow', async () => {
  const { sync, devices, names, container } = await withNetbox(2);
  await api.admin.patch(`/v1/objects/${container}`, {
    ssh: { username: 'ops', password: 'cobalt-wren-2291' },
  });
  const first = await sync();
  expect(first).toMatchObject({ created: 0, heldCount: 2 });
  expect(await sync({ confirm: first.confirmation })).toMatchObject({ created: 2, linksAdded: 1 });
  const before = await node(names[0]!);
  const port = (
    await api.admin.post('/v1/objects', { class: 'interface', name: 'Gi0/1', parentId: before.id })
  ).body;
  await edit(names[1]!, { ssh: { jumpHostId: before.id } });
  const behind = `${devices[1]!.address}:22 via`;
  await api.db.run`
    insert into host_keys (endpoint, type, fingerprint)
    values (${`${before.address}:22`}, 'ssh-ed25519', 'first'), (${`${behind} ${before.address}:22`}, 'ssh-ed25519', 'second')`;

  Object.assign(devices[0]!, { address: '127.6.6.6', platform: 'Junos', site: 'Bergen', name: 'successor' });
  const { held, confirmation } = await sync();
  expect(held).toHaveLength(4);
  expect(await node(names[0]!)).toEqual({ ...before, childCount: 1 });

  expect(await sync({ confirm: confirmation })).toMatchObject({ updated: 1, held: [] });
  expect(await node('successor')).toMatchObject({ id: before.id, address: '127.6.6.6', platform: 'junos' });
  const { ancestors } = await getObject(api.db, api.admin.actor, port.id);
  expect(ancestors.slice(-2).map(({ name }) => name)).toEqual(['Bergen', 'successor']);
  expect(
    await api.db
      .all`select endpoint, fingerprint from host_keys where endpoint like '%127.6.6.6%' order by 2`,
  ).toEqual([
    { endpoint: '127.6.6.6:22', fingerprint: 'first' },
    { endpoint: `${behind} 127.6.6.6:22`, fingerprint: 'second' },
  ]);
});

test('a new node waits where only its site has a login, and others are added', async () => {
  const { sync, devices, names, container } = await withNetbox(2);
  const ssh = { username: 'ops', password: 'cobalt-wren-2291' };
  await api.admin.post('/v1/objects', { class: 'container', name: 'OSLO', parentId: container, ssh });
  devices[1]!.site = 'Bergen';
  expect(await sync()).toMatchObject({ created: 1, held: [expect.stringContaining(`${names[0]}: add at`)] });
});

test('a periodic sync runs when due, and tells the admins of a failure once', async () => {
  const { id, netbox, path } = await withNetbox(1, { syncMinutes: 30 });
  const tick = () => syncWhenDue(api.services, id, new AbortController().signal);
  await tick();
  expect((await api.admin.get(path)).body).toMatchObject({ nodes: 1, lastSync: { created: 1 } });
  expect(await tick()).toMatchObject({ waitMs: expect.closeTo(1_800_000, -6) });

  await netbox.close();
  for (const _ of [1, 2]) {
    await api.db.run`update sources set synced_at = now() - interval '1 hour' where id = ${id}`;
    await tick();
  }
  expect((await api.admin.get('/v1/messages')).body.items).toMatchObject([
    { title: expect.stringMatching(/failed$/) },
  ]);
  await api.admin.patch(path, { syncMinutes: null });
  expect(await tick()).toEqual({ kind: 'end' });
});

test('either kind of NetBox token works as it is pasted, and stays with its server', async () => {
  const { test: tryIt, path } = await withNetbox(3);
  for (const token of [V1_TOKEN, `Token ${V1_TOKEN}`, `Bearer ${V2_TOKEN}\n`]) {
    const { body } = await api.admin.patch(path, { login: { token } });
    expect(JSON.stringify(body)).not.toContain(token.trim().slice(-20));
    expect(await tryIt()).toEqual({ ok: true, text: 'NetBox lists 3 devices.' });
  }
  await api.admin.patch(path, { filter: 'site=narvik' });
  expect(await tryIt()).toEqual({ ok: false, text: expect.stringContaining('narvik is not one of') });

  const refusal = async (changes: object) => (await api.admin.patch(path, changes)).body.reason;
  expect(await refusal({ url: 'http://127.0.0.1:9' })).toMatch(/^login: /);
  expect(await refusal({ url: 'http://me:secret@127.0.0.1:9' })).toMatch(/^url: /);
  expect(await refusal({ url: 'netbox' })).toMatch(/^url: /);
  expect(await refusal({ methods: ['POST'] })).toBe('methods: a netbox source has none');
  expect((await (await api.asUser({ grants: { modify: [1] } })).post(`${path}/sync`)).status).toBe(403);
});

test('LibreNMS gives nodes and links, in numbers or in text', async () => {
  const link = {
    local_device_id: '1',
    local_port_id: '11',
    remote_port_id: 0,
    remote_device_id: 0,
    active: '1',
  };
  const data = {
    devices: [
      {
        device_id: '1',
        hostname: '127.5.0.1',
        sysName: 'ln-a',
        os: 'arista_eos',
        type: 'network',
        location: 'Hall\n2',
        disabled: '0',
      },
      {
        device_id: 2,
        hostname: 'ln-b',
        ip: '127.5.0.2',
        overwrite_ip: '127.5.0.3',
        os: 'xos',
        location: null,
        disabled: true,
      },
    ],
    ports: [
      { port_id: 11, ifName: 'Ethernet1' },
      { port_id: 21, ifName: '1:1' },
    ],
    links: [] as object[],
  };
  const { url } = await startLibrenms(data);
  const { sync } = await addSource({ kind: 'librenms', url, login: { token: LIBRENMS_TOKEN } });
  expect(await sync()).toMatchObject({ outcome: 'complete', created: 2 });
  expect(await node('ln-a')).toMatchObject({
    address: '127.5.0.1',
    platform: 'eos',
    ancestors: [{}, {}, { name: 'Hall 2' }],
  });
  expect(await node('ln-b')).toMatchObject({ address: '127.5.0.3', platform: 'exos', managed: false });

  data.links.push(
    {
      ...link,
      remote_device_id: 2,
      remote_port_id: 21,
      remote_hostname: 'other-name',
      remote_port: 'Port 1',
    },
    { ...link, remote_hostname: 'phone', remote_port: 'eth0' },
    { ...link, remote_hostname: 'gone', active: 0 },
  );
  expect(await sync()).toMatchObject({ linksAdded: 2 });
  expect((await peers('ln-a')).map(({ name, port }) => `${name} ${port}`).sort()).toEqual([
    'ln-b 1:1',
    'phone eth0',
  ]);
});

test('NetXMS gives nodes and links in one session, and a node that it fails to describe is left as it is', async () => {
  const netxms = await startNetxms('nx');
  const {
    sync,
    path,
    test: tryIt,
  } = await addSource({ kind: 'netxms', url: netxms.url, login: NETXMS_LOGIN });
  expect(await sync()).toMatchObject({ outcome: 'complete', created: 3, linksAdded: 1 });
  const before = await node('nx-a');
  expect(before).toMatchObject({ platform: 'ios', tags: ['role:switch', 'status:active'] });
  expect(await node('nx-b')).toMatchObject({ platform: 'junos', managed: false });
  expect(await node('nx-c')).toMatchObject({ platform: 'linux', address: 'localhost' });
  expect(netxms.sessions.size).toBe(0);

  netxms.fault = (request, response) => request.path === '/v1/objects/101' && response.status(500).end();
  expect(await sync()).toMatchObject({ outcome: 'partial', changes: [], held: [] });
  expect(await node('nx-a')).toEqual(before);

  await api.admin.patch(path, { login: { ...NETXMS_LOGIN, password: 'wrong' } });
  netxms.requests.length = 0;
  expect(await tryIt()).toMatchObject({ ok: false, text: expect.stringContaining('Access denied') });
  expect(netxms.requests).toHaveLength(1);
});
