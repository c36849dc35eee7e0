import { readFileSync } from 'node:fs';
import { createNetworkDevice } from '../../lab/network';
import { startSshd, whyNoSshd } from '../../lab/sshd';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, replies, resultsIn, useNocturne } from '../support/nocturne';
import { startSnmpd, whyNoSnmpd } from '../support/snmpd';
import { startCabledHosts, whyNoLldpd } from './support';

const nocturne = useNocturne();
const closers: (() => Promise<unknown>)[] = [];
afterAll(() => Promise.all(closers.map((close) => close())));

const get = (path: string) => nocturne.ok(nocturne.admin.get(path));
const post = (path: string, body: object) => nocturne.ok(nocturne.admin.post(path, body));

/** Loads the skill in a run, makes the calls one after another, and returns what the model read. */
async function ask(skill: string, ...calls: ReturnType<typeof call>[]) {
  const steps = [call('load-skill', { name: skill }), ...calls].map((one) => ({ calls: [one] }));
  const task = await nocturne.task(replies(...steps));
  await task.until('completed');
  return resultsIn(task.requests.at(-1)!).slice(1);
}

function describeUnless(reason: string | undefined, name: string, tests: () => void) {
  if (reason) process.stderr.write(`Skipping "${name}": ${reason}\n`);
  (reason ? describe.skip : describe)(name, tests);
}

test('what changed on the router?', async () => {
  const router = createNetworkDevice('ios', { hostname: 'edge' });
  await nocturne.addDevice('edge', router, { platform: 'ios' });
  await post('/v1/backups', { node: 'edge' });
  router.state.running.ntpServers = ['192.0.2.200'];

  const edge = { node: 'edge' };
  const [backup, diff, content] = await ask(
    'inventory',
    call('start-backup', edge),
    call('compare-backups', edge),
    call('get-backup-content', edge),
  );
  expect(backup).toContain('"changed":["edge"]');
  expect(diff).toContain('-ntp server 192.0.2.123\\n+ntp server 192.0.2.200');
  expect(content).toContain('snmp-server community [secret:');
  expect(content).not.toContain('lab-community');
});

test('a schedule backs up every configuration, with no model', async () => {
  const router = createNetworkDevice('junos', { hostname: 'border' });
  await nocturne.addDevice('border', router, { platform: 'junos' });
  await post('/v1/schedules', { when: '+1s', function: 'start-backup', input: { platform: 'junos' } });
  await eventually(async () => (await get('/v1/objects/border/backups/status')).versions === 1);
});

describeUnless(whyNoSnmpd, 'with Net-SNMP', () => {
  test('a node without SSH is read by SNMP', async () => {
    const lldp = '.1.0.8802.1.1.2.1';
    const entity = '.1.3.6.1.2.1.47.1.1.1.1';
    const bridge = '.1.3.6.1.2.1.17';
    const agent = await startSnmpd(
      [
        `${entity}.5.1 integer 3`,
        `${entity}.11.1 octet_str SN-77`,
        `${lldp}.3.7.1.3.9 octet_str Gi0/9`,
        `${lldp}.4.1.1.4.0.9.1 integer 4`,
        `${lldp}.4.1.1.5.0.9.1 octet_str 0x0200000000aa`,
        `${lldp}.4.1.1.7.0.9.1 octet_str Gi0/1`,
        `${lldp}.4.1.1.9.0.9.1 octet_str edge.example.net`,
        `${bridge}.1.4.1.2.4 integer 1`,
        `${bridge}.4.3.1.2.2.0.0.0.0.187 integer 4`,
      ].map((line) => `override ${line}`),
    );
    closers.push(agent.close);
    const node = 'closet';
    await post('/v1/objects', { class: 'node', name: node, address: '127.0.0.1' });
    await nocturne.ok(nocturne.admin.put(`/v1/objects/${node}/snmp`, agent.v2c));

    expect(await post('/v1/inventory/refresh', { node })).toMatchObject({ failed: [] });
    const input = { node, routes: true };
    const { id } = await post('/v1/schedules', { when: '+1s', function: 'discover-topology', input });
    await eventually(async () => (await get(`/v1/schedules/${id}`)).state === 'completed');
    expect(await get(`/v1/objects/${node}/facts`)).toMatchObject({
      serial: 'SN-77',
      osVersion: expect.stringMatching(/^Linux/),
    });
    expect((await get(`/v1/objects/${node}/interfaces`)).items).toContainEqual(
      expect.objectContaining({ name: 'lo', state: 'up', addresses: ['127.0.0.1'] }),
    );
    expect((await get(`/v1/objects/${node}/software?filter=snmpd`)).items).toContainEqual(
      expect.objectContaining({ name: 'snmpd', version: expect.stringMatching(/^\d/) }),
    );
    expect((await get(`/v1/objects/${node}/peers`)).items).toMatchObject([
      { localPort: 'Gi0/9', name: 'edge', port: 'Gi0/1' },
    ]);
    expect((await get('/v1/topology/locate?address=0200.0000.00BB')).stations).toMatchObject([
      { edgePort: { node, port: 'lo' } },
    ]);
  });
});

describeUnless(whyNoSshd ?? whyNoLldpd(), 'with OpenSSH and lldpd', () => {
  const nodes = ['left', 'right'];
  beforeAll(async () => {
    for (const host of await startCabledHosts(['left', 'right'])) {
      const { port, username, privateKey, stop } = await startSshd({ path: host.path });
      closers.push(host.stop, stop);
      const ssh = { port, username, privateKey };
      await post('/v1/objects', {
        class: 'node',
        name: host.name,
        address: '127.0.0.1',
        platform: 'linux',
        ssh,
      });
    }
  }, 60_000);

  test('which nodes have lldpd?', async () => {
    const [, found] = await ask(
      'inventory',
      call('refresh-inventory', { nodes }),
      call('find-software-package', { name: 'LLDP*' }),
    );
    for (const node of nodes) expect(found).toContain(`"node":"${node}"`);
    expect((await get('/v1/objects/left/hardware')).items).toContainEqual(
      expect.objectContaining({ name: 'Memory' }),
    );
    expect(await get('/v1/objects/right/facts')).toMatchObject({ mac: '02:00:00:00:00:22' });
  });

  test('how are the two connected?', async () => {
    const [report, path, place, route] = await ask(
      'topology',
      call('discover-topology', { nodes, routes: true }),
      call('find-network-path', { from: 'right', to: 'left' }),
      call('locate-address', { address: '198.18.7.2' }),
      call('trace-route', { from: 'left', to: '203.0.113.9' }),
    );
    expect(report).toContain('"complete":2');
    expect(path).toMatch(/"name":"right".*"port":"right0".*"name":"left".*"port":"left0"/);
    expect(place).toContain('"node":"right","interface":"right0"');
    expect(route).toContain('right has no route there');
    expect((await get('/v1/objects/left/peers')).items).toHaveLength(1);
  });

  describeInBrowser('the console', () => {
    const browser = useBrowser();
    test('the map is arranged, annotated and exported', async () => {
      const page = await browser.open(`${nocturne.url}/map`);
      const { id } = await get('/v1/objects/left');
      const saved = async () => (await get('/v1/topology/map')).nodes.find((node) => node.id === id);
      await page
        .locator(`[data-node="${id}"] circle`)
        .dragTo(page.locator('.map-drawing'), { targetPosition: { x: 200, y: 200 } });
      await eventually(async () => (await saved()).x !== null);
      await page.getByLabel('Note').fill('Rack <4>');
      await page.getByRole('button', { name: 'Save note' }).click();
      await page.locator('.map-note', { hasText: 'Rack <4>' }).waitFor();
      await expectAccessible(page);

      const [file] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('button', { name: 'SVG' }).click(),
      ]);
      expect(readFileSync(await file.path(), 'utf8')).toMatch(/^<svg .*Rack &lt;4&gt;/);

      await page.getByRole('button', { name: 'List view' }).press('Enter');
      await page.getByRole('button', { name: 'left left0 to right right0' }).press('Enter');
      await page.getByRole('heading', { name: 'Link', exact: true }).waitFor();

      const marks = [
        { node: id, tone: 'bad', note: 'MTU <1400>' },
        { node: 'right', peer: 'left', tone: 'warn', note: 'Drops' },
      ];
      const [shown] = await ask('topology', call('show-on-map', { marks }));
      await page.goto(/\/map\S+/.exec(shown!)![0]);
      await page
        .locator(`[data-node="${id}"] .map-mark[data-tone="bad"]`, { hasText: 'MTU <1400>' })
        .waitFor();
      await page.locator('[data-link] .map-mark[data-tone="warn"]', { hasText: 'Drops' }).waitFor();
      await expectAccessible(page);
      await page.getByRole('button', { name: 'Clear the highlights' }).click();
      await page.locator('.map-mark').first().waitFor({ state: 'detached' });

      await page.getByRole('button', { name: 'Check a path' }).click();
      await page.getByRole('textbox', { name: 'From' }).fill('left');
      await page.getByRole('textbox', { name: /^To/ }).fill('right');
      await page.getByRole('button', { name: 'Check', exact: true }).click();
      await page.getByRole('cell', { name: 'left0 to right' }).waitFor();
      await page.locator('[data-link] .map-mark[data-tone="good"]').waitFor();
      await expectAccessible(page);

      await page.goto(`/objects/${id}/inventory`);
      await page.getByRole('cell', { name: 'left0' }).waitFor();
      await expectAccessible(page);
    });
  });
});
