import { cliFor } from '../cli/spawn';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, replies, resultsIn, useNocturne } from '../support/nocturne';
import { hasPrometheus, startPrometheus } from './prometheus';
import {
  LIBRENMS_TOKEN,
  NETXMS_LOGIN,
  serve,
  startLibrenms,
  startNetbox,
  startNetxms,
  V2_TOKEN,
} from './servers';

const nocturne = useNocturne();
const addSource = (fields: object) => nocturne.ok(nocturne.admin.post('/v1/sources', fields));
const load = (name: string) => ({ calls: [call('load-skill', { name })] });

/** What a task is told in answer to these calls. */
async function resultsOf(skill: string, calls: ReturnType<typeof call>[], client = nocturne.admin) {
  const task = await nocturne.task(replies(load(skill), { calls }), {}, client);
  await task.until('completed');
  return resultsIn(task.requests.at(-1)!).slice(1);
}
const dataOf = (result: string) => JSON.parse(/[[{]["{\]].*[\]}]/.exec(result)![0]);

(hasPrometheus ? test : test.skip)(
  'a real Prometheus is queried by those who may read its container',
  async () => {
    const now = Math.floor(Date.now() / 60_000) * 60 - 60;
    const until = new Date(now * 1000).toISOString();
    const load1 = (node: string, value: number, minutesAgo: number) =>
      `node_load1{job="node",instance="${node}"} ${value} ${now - minutesAgo * 60}`;
    const prometheus = await startPrometheus([
      load1('a', 1, 20),
      load1('a', 2, 10),
      load1('a', 1 / 3, 0),
      load1('b', 7, 0),
    ]);
    try {
      await addSource({ name: 'prom', kind: 'prometheus', url: prometheus.url });
      const instant = (query: string, more = {}) => call('prometheus-query', { query, time: until, ...more });
      const [names, vector, scalar, matrix, range, mistake] = await resultsOf('sources', [
        call('prometheus-metrics', { text: 'LOAD' }),
        instant('sort_desc(node_load1)', { limit: 1 }),
        instant('1 / 0'),
        instant('node_load1{instance="a"}[25m]'),
        call('prometheus-query-range', { query: 'node_load1', until, minutes: 20, points: 3 }),
        instant('rate(node_load1)'),
      ]);
      const common = { __name__: 'node_load1', job: 'node' };
      expect(dataOf(names!)).toEqual({ items: ['node_load1'] });
      expect(dataOf(vector!)).toEqual({
        common,
        series: [{ labels: { instance: 'b' }, value: 7 }],
        omitted: 1,
      });
      expect(dataOf(scalar!).series).toEqual([{ labels: {}, value: '+Inf' }]);
      expect(dataOf(matrix!).series).toEqual([
        { labels: {}, min: 0.333333, avg: 1.11111, max: 2, last: 0.333333 },
      ]);
      expect(dataOf(range!)).toMatchObject({
        stepSeconds: 600,
        common,
        series: [{ values: [1, 2, 0.333333], max: 2 }, { values: [null, null, 7] }],
      });
      expect(mistake).toMatch(/answered 400.*expected type range vector/);

      const { id } = await nocturne.ok(
        nocturne.admin.post('/v1/objects', { class: 'container', name: 'Lab' }),
      );
      const viewer = await nocturne.addUser(['use-assistant'], { [id]: ['read'] });
      expect(await resultsOf('sources', [instant('node_load1')], viewer)).toEqual([
        expect.stringContaining('not found'),
      ]);
      await nocturne.ok(nocturne.admin.patch('/v1/sources/prom', { container: id }));
      expect(await resultsOf('sources', [instant('node_load1')], viewer)).toEqual([
        expect.stringContaining('"value":7'),
      ]);
    } finally {
      await prometheus.stop();
    }
  },
);

test('NetXMS is synced on its schedule, and tells each user of the nodes that they may read', async () => {
  const { admin, ok } = nocturne;
  const netxms = await startNetxms('sw');
  await ok(admin.post('/v1/objects', { class: 'container', name: 'Campus', managed: false }));
  await addSource({
    name: 'nms',
    kind: 'netxms',
    url: netxms.url,
    login: NETXMS_LOGIN,
    container: 'Campus',
    syncMinutes: 60,
  });
  await eventually(async () => (await ok(admin.get('/v1/sources/nms'))).lastSync?.created === 3);
  const [node] = (await ok(admin.get('/v1/objects?text=sw-a'))).items;
  const viewer = await nocturne.addUser(['use-assistant'], { [node.id]: ['read'] });

  const [alarms, metrics, history, syslog, events, other, all] = await resultsOf(
    'sources',
    [
      call('netxms-alarms', { node: 'sw-a' }),
      call('netxms-metrics', { node: 'sw-a' }),
      call('netxms-metric-history', { node: 'sw-a', metricId: 1 }),
      call('netxms-logs', { node: 'sw-a', log: 'syslog', limit: 1 }),
      call('netxms-logs', { node: 'sw-a', log: 'events' }),
      call('netxms-alarms', { node: 'sw-b' }),
      call('netxms-alarms'),
    ],
    viewer,
  );
  expect(dataOf(alarms!).items).toMatchObject([
    { severity: 'critical', state: 'outstanding', message: 'Node down' },
  ]);
  expect(dataOf(metrics!).items.map(({ value, at }) => [value, at])).toEqual([
    [12.3457, '2027-01-01T00:00:00Z'],
    ['15.2(7)', '2027-01-01T00:00:00Z'],
    [null, null],
  ]);
  expect(dataOf(history!).rows.map(([, average]) => average)).toEqual([1, 2]);
  expect(dataOf(syslog!)).toMatchObject({
    rows: [[expect.any(String), 101, 'error', 'Link 2 down']],
    next: { offset: 1 },
  });
  expect(events).toContain('offers no logs');
  expect(other).toContain('not found');
  expect(all).toContain('may ask only about a node');

  const [everything] = await resultsOf('sources', [call('netxms-alarms')]);
  expect(dataOf(everything!).items.map(({ id }) => id)).toEqual([2, 1]);
  expect(netxms.sessions.size).toBe(0);
});

async function viewerOf(source: object, nodeName: string) {
  const { name } = await addSource(source);
  await nocturne.ok(nocturne.admin.post(`/v1/sources/${name}/sync`, {}));
  const { id } = await nocturne.ok(nocturne.admin.get(`/v1/objects/${nodeName}`));
  return nocturne.addUser(['use-assistant'], { [id]: ['read'] });
}

test('NetBox is queried by node, and only those who see everything get the far ends of cables', async () => {
  const devices = [1, 2].map((id) => ({
    id,
    name: `doc-${id}`,
    address: `127.4.1.${id}`,
    status: 'planned',
  }));
  const { url, requests } = await startNetbox(devices, { cables: [[1, 'Gi1', 2, 'Gi2']] });
  const viewer = await viewerOf({ name: 'docs', kind: 'netbox', url, login: { token: V2_TOKEN } }, 'doc-1');
  const ask = (input: object) => call('netbox-query', { list: 'interfaces', ...input });

  const [own, other, all] = await resultsOf(
    'sources',
    [ask({ node: 'doc-1' }), ask({ node: 'doc-2' }), ask({})],
    viewer,
  );
  expect(dataOf(own!)).toEqual({ items: [{ device: 'doc-1', name: 'Gi1' }] });
  expect(other).toContain('was not found');
  expect(all).toContain('may ask only about a node');
  expect((await resultsOf('sources', [ask({ node: 'doc-1' })]))[0]).toContain(
    '"connected_endpoints":["doc-2 Gi2"]',
  );
  expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  await nocturne.ok(nocturne.admin.delete('/v1/sources/docs'));
});

test("LibreNMS gives a node's state, ports, alerts and latest events, but not its SNMP secrets", async () => {
  const devices = [1, 2].map((id) => ({
    device_id: id,
    hostname: `polled-${id}`,
    ip: `127.4.2.${id}`,
    disabled: 1,
    community: 'heron',
  }));
  const { url } = await startLibrenms({
    devices,
    links: [],
    ports: [{ device_id: 1, ifName: 'Gi1', ifOperStatus: 'down' }],
  });
  const viewer = await viewerOf(
    { name: 'libre', kind: 'librenms', url, login: { token: LIBRENMS_TOKEN } },
    'polled-1',
  );
  const lists = ['devices', 'ports', 'alerts', 'events'];
  const results = await resultsOf(
    'sources',
    lists.map((list) => call('librenms-query', { node: 'polled-1', list, limit: 2 })),
    viewer,
  );
  expect(results.map(dataOf)).toEqual([
    { items: [{ hostname: 'polled-1', disabled: 1 }] },
    { items: [{ ifName: 'Gi1', ifOperStatus: 'down' }] },
    { items: [{ hostname: 'polled-1', rule: 'Port down', acknowledged: true }] },
    { items: [{ message: 'Event 5 of 1' }, { message: 'Event 4 of 1' }], omitted: 3 },
  ]);
});

describe('an HTTP resource', () => {
  const KEY = 'plum-otter-58213-key';
  let tickets: Awaited<ReturnType<typeof serve>>;
  let elsewhere: typeof tickets;
  const posts = () => tickets.requests.filter(({ method }) => method === 'POST');
  const post = (path: string) => ({
    calls: [call('send-to-tickets', { method: 'POST', path, body: { title: 'Fan' } })],
  });

  beforeAll(async () => {
    elsewhere = await serve(() => {});
    tickets = await serve((app) => {
      app.get('/api/echo', (request, response) =>
        response.send(`You sent ${request.get('X-Key')} for ${request.query.q}`),
      );
      app.get('/api/moved', (_, response) => response.redirect('echo?q=moved'));
      app.get('/api/away', (_, response) => response.redirect(elsewhere.url));
      app.get('/api/up', (_, response) => response.redirect('/admin'));
      app.get('/api/huge', (_, response) => response.send(Buffer.alloc(5 * 2 ** 20)));
      app.post('/api/tickets', ({ body }, response) => response.status(201).json({ id: 7, ...body }));
      app.post('/api/lost', (request) => request.socket.destroy());
    });
    const login = { header: 'X-Key', token: KEY };
    await addSource({
      name: 'tickets',
      kind: 'http',
      url: `${tickets.url}/api/`,
      login,
      methods: ['GET', 'POST'],
    });
  });

  test('is read within its base URL only, and its key never comes back', async () => {
    const paths = ['echo?q=fans', 'moved', 'away', 'up', '%2e%2e/admin', `${elsewhere.url}/api/echo`, 'huge'];
    const results = await resultsOf(
      'api-tickets',
      paths.map((path) => call('get-from-tickets', { path })),
    );
    const expected = [
      'for fans',
      'for moved',
      'not followed',
      'not followed',
      'confined',
      'confined',
      'larger than 4 MiB',
    ];
    expect(results).toEqual(expected.map((text) => expect.stringContaining(text)));
    expect(results.join()).not.toContain(KEY);
    expect(
      tickets.requests.filter((request) => request.get('X-Key') !== KEY || !request.url.startsWith('/api/')),
    ).toEqual([]);
    expect(elsewhere.requests).toEqual([]);
  });

  test('is written to after approval, and once, even if the answer is lost', async () => {
    const task = await nocturne.task(replies(load('api-tickets'), post('tickets'), post('lost')));
    const approval = await task.approval();
    expect(approval.command).toBe(`POST ${tickets.url}/api/tickets\n{\n  "title": "Fan"\n}`);
    expect(posts()).toEqual([]);
    await nocturne.approve(approval);
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(resultsIn(task.requests.at(-1)!).slice(1)).toEqual([
      expect.stringContaining('HTTP 201\n{"id":7,"title":"Fan"}'),
      expect.stringContaining('Outcome unknown'),
    ]);
    expect(posts()).toHaveLength(2);
  });

  test('is not written to by a mere reader, and a server that is down claims nothing', async () => {
    const viewer = await nocturne.addUser(['use-assistant'], { 1: ['read'] });
    expect(await resultsOf('api-tickets', post('tickets').calls, viewer)).toEqual([
      expect.stringContaining('"control"'),
    ]);

    await tickets.close();
    const task = await nocturne.task(replies(load('api-tickets'), post('tickets')));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(resultsIn(task.requests.at(-1)!).at(-1)).toContain('ECONNREFUSED');
    expect(await nocturne.db.column`select state from ledger order by id`).toEqual(['done', 'unknown']);
  });
});

test('the command adds a source, previews it and says how to confirm what is held', async () => {
  const cli = cliFor(nocturne);
  const device = { id: 1, name: 'edge-1', address: '127.3.0.2', site: 'Oslo', status: 'planned' };
  const netbox = await startNetbox([device]);
  const create = ['source', 'create', 'dcim', '--kind', 'netbox', '--url', netbox.url, '--token'];
  expect(await cli.run(create, `${V2_TOKEN}\n`)).toMatchObject({ code: 0 });
  expect(await cli.ok('source', 'sync', 'dcim')).toMatch(
    /^create +edge-1 +127.3.0.2, Oslo, status:planned\ncomplete: 1 new/,
  );
  netbox.data.devices = [];
  const [, confirming] = /held +edge-1: archive.*: nocturne (.*)\n/s.exec(
    await cli.ok('source', 'preview', 'dcim'),
  )!;
  expect(await cli.json(...confirming!.split(' '))).toMatchObject({ archived: 1 });
  await nocturne.ok(nocturne.admin.delete('/v1/sources/dcim'));
});

describeInBrowser('sources in the console', () => {
  const browser = useBrowser();

  test('NetBox is added, tested, previewed and synced, and a held change is confirmed', async () => {
    const device = {
      id: 1,
      name: 'core-1',
      address: '127.3.0.1',
      platform: 'Junos',
      site: 'Oslo',
      status: 'planned',
    };
    const netbox = await startNetbox([device, { id: 2, name: 'panel-1' }]);
    const page = await browser.open(`${nocturne.url}/admin/sources`);
    const row = page.getByRole('row', { name: /NetBox/ });
    const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
    await press('Add source');
    await page.getByLabel('Name', { exact: true }).fill('netbox');
    await page.getByLabel('Base URL').fill(netbox.url);
    await page.getByLabel('Token', { exact: true }).fill(V2_TOKEN);
    await press('Save');
    await row.getByRole('button', { name: 'Test' }).click();
    await page.getByText('NetBox lists 2 devices.').waitFor();

    await press('Preview and sync');
    await press('Sync now');
    await row.getByText('Synced').waitFor();
    await press('Close');
    device.site = 'Bergen';
    await press('Preview and sync');
    await page.getByText('core-1: site: Oslo → Bergen').waitFor();
    await expectAccessible(page);
    await press('Sync with 1 held change');
    await page.getByRole('dialog').getByText('2 nodes listed: 1 updated').waitFor();
    await press('Close');
    await page.setViewportSize(PHONE.viewport);
    await expectAccessible(page);
  });
});
