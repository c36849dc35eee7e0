import { createRegistry } from '../../features';
import { saveReading } from '../../features/snapshots/store';
import { startApi, type TestApi } from '../support/api';
import { chain, dropPort, Fabric, route } from './fabric';

let api: TestApi;
const ids: Record<string, number> = {};

async function store(fabric: Fabric): Promise<void> {
  for (const { nodeId: _, node, platform: __, takenAt: ___, seenAt: ____, ...state } of fabric.nodes) {
    await saveReading(
      { ...api.services, actor: api.admin.actor },
      { nodeId: ids[node]!, startedAt: new Date(), skipped: [], problem: undefined },
      { state, access: 'cli', failed: new Map() },
    );
  }
}

async function ask(what: string, input: object, client: Pick<TestApi['admin'], 'post'> = api.admin) {
  return (await client.post(`/v1/diagnosis/${what}`, { live: false, ...input })).body;
}
const status = async () => (await api.admin.get('/v1/operational-status')).body;

beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  for (const { node: name, platform } of [...new Fabric().nodes, { node: 'dark', platform: 'linux' }])
    ids[name] = (
      await api.admin.post('/v1/objects', { class: 'node', name, platform, address: '127.0.0.1' })
    ).body.id;
});
beforeEach(() => store(new Fabric()));
afterAll(() => api.close());

test('a path is followed on both branches and back, with the rule that stops one of them', async () => {
  const fabric = new Fabric();
  fabric.node('spine2').firewall!.push(chain('forward', [dropPort(80)]));
  fabric.port('spine1', 'down2').mtu = 1400;
  fabric.node('leaf2').firewall = undefined;
  await store(fabric);
  const { forward, back } = await ask('path', { from: 'web1', to: 'web2', port: 80 });
  expect(forward).toMatchObject({ outcome: 'partly blocked', mtu: 1400 });
  expect(forward.summary).toMatch(/^web1 > leaf1 > spine1\|spine2 > leaf2 > web2: /);
  expect(forward.hops.filter(({ problem }) => problem)).toMatchObject([
    {
      node: 'spine2',
      route: '10.1.2.0/24 via 10.0.2.5 (bgp)',
      filter: expect.stringContaining('tcp dport 80 drop'),
    },
  ]);
  expect(forward.hops.find(({ node }) => node === 'leaf2').filter).toBe('unknown');
  expect(back.outcome).toBe('reaches');
  expect((await ask('path', { from: 'web1', to: '10.1.2.10', port: 443 })).forward.outcome).toBe('reaches');
});

test('a reply finds its way back through address translation', async () => {
  const fabric = new Fabric();
  fabric.withdraw('10.1.1.0/24', 'spine1', 'spine2', 'leaf2');
  await store(fabric);
  expect((await ask('path', { from: 'web1', to: 'web2' })).back.outcome).toBe('blocked');

  const snat = { text: 'snat to 10.9.0.1', action: 'snat', target: '10.9.0.1', matches: [] };
  fabric.node('leaf1').firewall!.push(chain('postrouting', [snat], { type: 'nat' }));
  fabric.node('leaf2').routes!.routes.push(route('10.9.0.1/32', 'bgp', ['up1', '10.0.1.4']));
  fabric.node('spine1').routes!.routes.push(route('10.9.0.1/32', 'bgp', ['down1', '10.0.1.3']));
  await store(fabric);
  expect((await ask('path', { from: 'web1', to: 'web2' })).back.summary).toBe(
    'web2 > leaf2 > spine1 > leaf1 > web1: reaches.',
  );
});

test('a path is unknown where there is no snapshot, or the node may not be seen', async () => {
  expect(await ask('path', { from: 'dark', to: 'web2' })).toMatchObject({
    forward: { outcome: 'unknown' },
    unseen: ['dark'],
  });
  const visible = ['web1', 'leaf1', 'web2'].map((name) => ids[name]!);
  const viewer = await api.asUser({ rights: ['use-assistant'], grants: { read: visible } });
  const report = await ask('path', { from: 'web1', to: 'web2' }, viewer);
  expect(report.forward.outcome).toBe('unknown');
  expect(JSON.stringify(report)).not.toContain('spine');
});

test('the odd one among peers is found, although each has its own addresses', async () => {
  const nodes = ['leaf1', 'leaf2', 'leaf3'];
  expect((await ask('compare', { nodes })).differences).toEqual([]);
  const fabric = new Fabric();
  fabric.configure('leaf3', 'maximum-paths 1');
  await store(fabric);
  expect(await ask('compare', { nodes })).toMatchObject({
    oddest: 'leaf3',
    differences: [{ usual: 'absent', odd: [{ node: 'leaf3', value: 'maximum-paths 1' }] }],
  });
  expect(await ask('compare', { nodes: ['leaf1'] })).toMatchObject({ oddest: 'leaf3', checked: 3 });
  expect((await ask('compare', { nodes: ['dark'] })).note).toContain('Nothing was compared');
});

test('a stored fault is a suspect, and shows in the status until it is mended', async () => {
  expect((await status()).faults).toBeUndefined();
  const fabric = new Fabric();
  fabric.configure(
    'leaf1',
    `neighbor ${Object.assign(fabric.dropSession(), { shutdown: true }).peer} shutdown`,
  );
  await store(fabric);
  expect((await ask('suspects', { nodes: ['spine1'] })).suspects[0]).toMatchObject({
    node: 'leaf1',
    summary: expect.stringContaining('added "neighbor 10.0.1.2 shutdown"'),
  });
  expect(await status()).toMatchObject({
    nodesByStatus: { suspect: 1 },
    faults: { items: [{ object: 'leaf1' }] },
  });
  await store(new Fabric());
  expect((await status()).faults).toBeUndefined();
});
