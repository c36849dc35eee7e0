import fc from 'fast-check';
import { traceCauses } from '../../core/estate/causes';
import { changesSince } from '../../core/estate/digest';
import { recordProbes } from '../../core/estate/reachability';
import { saveForNode } from '../../features/inventory';
import { useEstate } from '../inventory/support';

const estate = useEstate();
const { add, get } = estate;

const LLDP = 'show lldp neighbors detail';
const PRINTER = '0200.0000.0099';
const hears = (...neighbours: string[][]) =>
  neighbours
    .map(
      ([local, name, port, mac = '0200.0000.00ff']) =>
        `Local Intf: ${local}\nChassis id: ${mac}\nPort id: ${port}\nSystem Name: ${name}`,
    )
    .join('\n');
const learned = (...entries: string[][]) =>
  entries.map(([mac, port]) => `  10  ${mac}  DYNAMIC  ${port}`).join('\n');

const nodes: Record<string, Awaited<ReturnType<typeof add>>> = {};
const discover = () => estate.api.admin.call('discover-topology', { routes: true });
const peers = async (node: string) =>
  (await get(`/v1/objects/${node}/peers`)).items.map(
    ({ localPort, name, port }) => `${localPort} ${name} ${port}`,
  );

/** Polls until exactly these nodes are down. */
async function poll(...down: string[]) {
  const { db } = estate.api;
  await db.run`insert into reachability (node_id) select id from objects where class = 'node' on conflict do nothing`;
  const probes = Object.entries(nodes).map(([name, { id }]) => ({
    id,
    outcome: down.includes(name) ? 'missed' : 'answered',
    detail: 'polled',
  }));
  for (let round = 0; round < 2; round++) await recordProbes(db, probes as any);
}

// core =(port channel)= vault-dist - access - server, with a printer and a phone on access.
beforeAll(async () => {
  nodes.core = await add('core', {
    [LLDP]: hears(
      ['Te1/1', 'vault-dist.example.net', 'Te0/1', '0200.0000.0002'],
      ['Te1/2', 'vault-dist.example.net', 'Te0/2', '0200.0000.0002'],
    ),
    'show cdp neighbors detail':
      'Device ID: vault-dist(FOC1)\nInterface: TenGigabitEthernet1/1,  Port ID (outgoing port): TenGigabitEthernet0/1',
    'show ip arp': `Internet  192.0.2.99  4  ${PRINTER}  ARPA  Vlan10`,
    'show mac address-table': learned([PRINTER, 'Po1'], ['0200.0000.0002', 'Po1']),
    'show ip interface brief': 'Vlan10  192.0.2.1  YES manual up  up',
    'show ip route': 'S*  0.0.0.0/0 [1/0] via 192.0.2.3\nC   192.0.2.0/24 is directly connected, Vlan10',
  });
  nodes.dist = await add('vault-dist', {
    [LLDP]: hears(
      ['Te0/2', 'core', 'TenGigabitEthernet1/2'],
      ['Te0/1', 'core', 'TenGigabitEthernet1/1'],
      ['Gi0/3', 'access', '501'],
    ),
    'show mac address-table': learned([PRINTER, 'Gi0/3']),
  });
  nodes.access = await add('access', {
    [LLDP]: hears(
      ['Gi0/48', 'vault-dist', 'to access'],
      ['Gi0/1', 'server', 'eth0'],
      ['Gi0/7', 'phone', 'LAN'],
    ),
    'show mac address-table': learned(
      [PRINTER, 'Gi0/7'],
      ['0200.0000.0098', 'Gi0/7'],
      ['0200.0000.0050', 'Gi0/48'],
    ),
    'show ip interface brief': 'Vlan10  192.0.2.3  YES manual up  up',
    'show ip route': 'S*  0.0.0.0/0 [1/0] via 192.0.2.1',
  });
  nodes.server = await add('server', {}, { platform: 'linux' });
  await discover();
});

test('a cable is one link, whichever ends and protocols tell of it', async () => {
  expect(await peers('vault-dist')).toEqual(['Te0/1 core Te1/1', 'Te0/2 core Te1/2', 'Gi0/3 access Gi0/48']);
  expect(await peers('server')).toEqual(['eth0 access Gi0/1']);
  expect((await get('/v1/topology/map')).links).toHaveLength(5);
});

test('a neighbour that is not a node is listed, and never dialled', async () => {
  expect((await get('/v1/objects/access/peers')).items).toContainEqual({
    localPort: 'Gi0/7',
    nodeId: null,
    name: 'phone',
    port: 'LAN',
  });
  expect(new Set(estate.asked)).toEqual(new Set(Object.values(nodes).map(({ id }) => id)));
});

test.each(['192.0.2.99', '192.000.002.099', '02-00-00-00-00-99', '020000000099'])(
  '%s is on the edge port, although the trunk has fewer addresses',
  async (address) => {
    expect((await get(`/v1/topology/locate?address=${address}`)).stations).toMatchObject([
      {
        addresses: ['192.0.2.99'],
        edgePort: { node: 'access', port: 'Gi0/7', vlan: 10 },
        alsoSeenOn: [{ port: 'Gi0/3' }, { port: 'Po1' }],
      },
    ]);
  },
);

test('an address that was seen only on a trunk has no edge port, and half an address is refused', async () => {
  expect((await get('/v1/topology/locate?address=0200.0000.0050')).stations).toMatchObject([
    { edgePort: null },
  ]);
  expect((await get('/v1/topology/locate?address=0200.0000')).reason).toContain('address:');
});

test('an old table does not outvote a fresh one', async () => {
  const { db } = estate.api;
  await db.run`insert into mac_entries values (${nodes.dist.id}, ${PRINTER}, 10, 'Gi0/9', 'gi0/9')`;
  await db.run`update collections set collected_at = now() - interval '1 day' where node_id = ${nodes.dist.id}`;
  expect((await get(`/v1/topology/locate?address=${PRINTER}`)).stations[0].edgePort.port).toBe('Gi0/7');
  await discover();
});

test('paths follow cables, and routes the longest prefix', async () => {
  const { hops } = await get('/v1/topology/path?from=server&to=core');
  expect(hops.map(({ to }) => to.name)).toEqual(['access', 'vault-dist', 'core']);
  expect((await get('/v1/topology/route?from=access&to=192.0.2.99')).outcome).toBe(
    '192.0.2.99 is on a network of core',
  );
  expect((await get('/v1/topology/route?from=access&to=203.0.113.1')).outcome).toBe(
    'The route loops back to access',
  );
});

test('a path without discovered cables is unknown', async () => {
  const { id } = await estate.api.admin.call('create-object', {
    class: 'node',
    name: 'apart',
    address: '127.0.0.1',
    managed: false,
  });
  expect(await get('/v1/topology/path?from=server&to=apart')).toMatchObject({ connected: null, hops: [] });
  await estate.api.admin.call('delete-object', { object: id });
});

test('nodes behind a dead one are its consequences, and it is listed first', async () => {
  await poll('server');
  await poll('server', 'access', 'dist');
  const consequenceOf = { objectId: nodes.dist.id, object: 'vault-dist' };
  const { items } = (await get('/v1/operational-status')).nodesDown;
  expect(items.map((item) => [item.object, item.consequenceOf])).toEqual([
    ['vault-dist', undefined],
    ['server', consequenceOf],
    ['access', consequenceOf],
  ]);
  expect(await get('/v1/objects/server/status')).toMatchObject({ consequenceOf });
  const { digest } = await changesSince(estate.api.db, estate.api.admin.actor, null);
  expect(digest.nodesDown.items.at(-1)).toMatchObject({ consequenceOf });
});

test('a node that the viewer may not see is never named', async () => {
  const viewer = await estate.api.asUser({
    grants: { read: [nodes.core.id, nodes.access.id, nodes.server.id] },
  });
  const paths = [
    'objects/core/peers',
    'objects/access/peers',
    'objects/server/status',
    'operational-status',
    'topology/map',
    'topology/path?from=core&to=server',
    'topology/locate?address=192.0.2.99',
  ];
  for (const path of paths) {
    expect(JSON.stringify(await get(`/v1/${path}`))).toContain('vault');
    const { status, body } = await viewer.get(`/v1/${path}`);
    expect([path, status, JSON.stringify(body)]).toEqual([
      path,
      200,
      expect.not.stringMatching(/vault|Te0|Gi0\/3/),
    ]);
  }
  expect((await viewer.patch('/v1/topology/map/core', { note: 'Mine' })).status).toBe(403);
});

test('when nothing answers, only the setting can tell the cause', async () => {
  await poll('core', 'dist', 'access', 'server');
  expect((await get('/v1/objects/server/status')).consequenceOf).toBeUndefined();
  await estate.api.admin.put('/v1/settings/Topology.AttachedTo', { value: ['Core'] });
  expect((await get('/v1/objects/server/status')).consequenceOf.object).toBe('core');
});

test('a link outlives the silence of a dead neighbour, and goes when a live one is unplugged', async () => {
  await poll('server');
  nodes.access.outputs[LLDP] = 'Total entries displayed: 0';
  await discover();
  expect(await peers('access')).toEqual(['501 vault-dist Gi0/3', 'Gi0/1 server eth0']);
  await poll();
  await discover();
  expect(await peers('server')).toEqual([]);
});

test('a note and a position are saved apart', async () => {
  const mark = (body: object) => estate.api.admin.patch('/v1/topology/map/core', body);
  await mark({ position: { x: 5, y: -7 } });
  await mark({ note: 'Rack 4' });
  expect((await get('/v1/topology/map')).nodes).toContainEqual(
    expect.objectContaining({ x: 5, y: -7, note: 'Rack 4' }),
  );
  await mark({ position: null });
  expect((await get('/v1/topology/map')).nodes).toContainEqual(
    expect.objectContaining({ x: null, note: 'Rack 4' }),
  );
});

test('a node is excused only if no living path leads to it, and only by a node that is not excused', () => {
  const node = fc.integer({ min: 1, max: 8 });
  fc.assert(
    fc.property(fc.array(fc.tuple(node, node)), fc.array(node), (links, dead) => {
      const down = new Set(dead);
      const lives = (at: number, from: number[]): boolean =>
        at === 1 ||
        links.some((link) => {
          const next = link[1 - link.indexOf(at)];
          return link.includes(at) && !down.has(next) && !from.includes(next) && lives(next, [...from, at]);
        });
      const causes = traceCauses({ links, reached: [1], down });
      for (const [excused, culprit] of causes) {
        expect([lives(excused, []), lives(culprit, []), down.has(culprit), causes.has(culprit)]).toEqual([
          false,
          true,
          true,
          false,
        ]);
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('saves that are ready together share a commit, keep their order for a node, and fail alone', async () => {
  const { db } = estate.api;
  const [one, two] = [nodes.core!.id, nodes.access!.id];
  const note = (nodeId: number, part: string) =>
    saveForNode(db, nodeId, async (tx) => {
      await tx.run`
        insert into collections (node_id, part, problem) values (${nodeId}, 'shared', ${part})
        on conflict (node_id, part) do update set problem = excluded.problem`;
    });
  const stored = () =>
    db.all<{ problem: string; commit: string }>`
      select problem, xmin::text as commit from collections where part = 'shared' order by problem`;

  await Promise.all([note(one, 'a'), note(two, 'b'), note(one, 'c')]);
  const rows = await stored();
  expect(rows).toEqual(['b', 'c'].map((problem) => ({ problem, commit: rows[0]!.commit })));

  const deletedNode = 999_999;
  const outcomes = await Promise.allSettled([note(one, 'd'), note(deletedNode, 'e'), note(two, 'f')]);
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(await stored()).toMatchObject([{ problem: 'd' }, { problem: 'f' }]);
});
