import { loadNodeFacts } from '../../features/inventory/facts';
import { byProblem } from '../../features/inventory/problems';
import { software } from '../../features/inventory/software';
import { storeInterfaces } from '../../features/inventory/store-interfaces';
import { useEstate } from './support';

/** Every SNMP agent here has a next row for ever. */
jest.mock('../../core/snmp/session', () => ({
  ...jest.requireActual('../../core/snmp/session'),
  withSession(_agent, _timeoutMs, _signal, work) {
    let column: string | undefined;
    let row = 0;
    async function getBulk(after: string, length: number) {
      column ??= after;
      return Array.from({ length }, () => ({ oid: `${column}.${++row}`, type: 2, value: 1 }));
    }
    return work({ getBulk });
  },
}));

const estate = useEstate();
const { add, get, post } = estate;

const BRIEF = 'show ip interface brief';
const RUN = 'show running-config';
const port = (name: string) => `${name}  unassigned  YES unset  up  up`;
const config = (...lines: string[]) => [...lines, 'end'].join('\n');
const refresh = (...nodes: string[]) => post('/v1/inventory/refresh', { nodes });
const states = async (node: string) =>
  (await get(`/v1/objects/${node}/interfaces`)).items.map(({ name, state }) => `${name} ${state}`);

test('an interface keeps its object under another spelling, after renaming, and when it is gone', async () => {
  const { id, outputs } = await add('spelled', {
    [BRIEF]: ['GigabitEthernet0/1', 'Vlan2'].map(port).join('\n'),
  });
  const made = await post('/v1/objects', { class: 'interface', name: 'Gi0/1', parentId: id });
  await refresh('spelled');
  expect(await states('spelled')).toEqual(['Gi0/1 up', 'Vlan2 up']);

  await estate.api.admin.patch(`/v1/objects/${made.id}`, { name: 'Uplink' });
  outputs[BRIEF] = port('GigabitEthernet0/1');
  await refresh('spelled');
  expect(await states('spelled')).toEqual(['Uplink up', 'Vlan2 absent']);
});

test.each([
  ['unreachable', new Error('No route'), 'No route'],
  ['refusing', undefined, 'Invalid input'],
  ['garbled', 'Please wait', 'not understood'],
  ['cut-short', { output: port('Gi0/1'), truncated: true }, 'size limit'],
])('a node that is %s is listed, and loses nothing', async (name, output, reason) => {
  const { outputs } = await add(name, { [BRIEF]: ['Gi0/1', 'Gi0/2'].map(port).join('\n') });
  await refresh(name);
  outputs[BRIEF] = output!;
  expect((await refresh(name, 'spelled')).failed).toContainEqual({
    nodes: [name],
    problem: expect.stringContaining(reason),
  });
  expect(await states(name)).toEqual(['Gi0/1 up', 'Gi0/2 up']);
  expect((await get(`/v1/objects/${name}/interfaces`)).problem).toContain(reason);
});

test('a dead node is tried once, and a call that read nothing fails', async () => {
  const { id } = await add('dead', { 'show version': new Error('No route') });
  expect((await refresh('dead')).reason).toContain('dead: No route');
  expect(estate.asked.filter((asked) => asked === id)).toHaveLength(1);
});

test('problems are grouped by cause, and a message keeps the name of a jump host or of a single node', () => {
  const failing = (nodes: string[], problem: (node: string, n: number) => string) =>
    nodes.map((node, n) => ({ node, problems: [problem(node, n)] }));
  const groups = byProblem([
    ...failing(['lone'], (node) => `${node} has no address`),
    ...failing(
      ['a', 'b (old)', 'c.d'],
      (node, n) => `Cannot reach ${node} at [::${n}]:22: connect ECONNREFUSED ::${n}:22`,
    ),
    ...failing(
      ['hop', 'hop-2'],
      (node, n) => `The jump host hop-1 cannot reach ${node} at 192.0.2.${n} port 22: no`,
    ),
    ...failing(
      ['e', 'f'],
      (node, n) => `The host key of ${node} is SHA256:x+${n}, so DELETE /v1/host-keys/${n}`,
    ),
  ]);
  expect(groups).toEqual([
    { nodes: ['a', 'b (old)', 'c.d'], problem: 'Cannot reach the node: ECONNREFUSED' },
    { nodes: ['hop', 'hop-2'], problem: 'The jump host hop-1 cannot reach the node: no' },
    { nodes: ['e', 'f'], problem: 'The host key of the node is SHA256:…, so DELETE /v1/host-keys/…' },
    { nodes: ['lone'], problem: 'lone has no address' },
  ]);
});

test("a node's MAC is that of an interface in use, and never that of a disabled one", async () => {
  const { id } = await add('macs', {});
  const ports = [
    { name: 'ifb0', state: 'disabled', mac: '02:00:00:00:00:01', addresses: [] },
    { name: 'docker0', state: 'down', mac: '02:00:00:00:00:02', addresses: ['198.51.100.1/24'] },
    { name: 'veth1', state: 'up', mac: '02:00:00:00:00:03', addresses: [] },
    { name: 'eth0', state: 'up', mac: '02:00:00:00:00:04', addresses: ['192.0.2.4/24'] },
  ];
  const macWith = async (rows) => {
    await estate.api.db.transaction((tx) => storeInterfaces(tx, id, rows));
    return (await loadNodeFacts(estate.api.db, id)).mac;
  };
  expect(await macWith(ports.slice(0, 1))).toBeNull();
  expect(await macWith(ports)).toBe('02:00:00:00:00:04');
});

test('an SNMP table without end is given up, and none of it is kept', async () => {
  const { id } = await add('endless', {});
  await estate.api.admin.put(`/v1/objects/${id}/snmp`, { version: '2c', community: 'lab-community' });
  expect((await refresh('endless')).reason).toContain('more than 100,000 rows');
  expect(await states('endless')).toEqual([]);
});

test("an admin's command rule holds for collection too", async () => {
  const { id } = await add('ruled', { [RUN]: config('hostname ruled') });
  const rule = { platform: 'ios', pattern: 'show running-config', class: 'write', reason: 'It is slow here' };
  await estate.api.admin.put('/v1/settings/SSH.CommandRules', { value: [rule] });
  expect((await post('/v1/backups', { node: id })).reason).toContain('command rules');
  expect(estate.asked).not.toContain(id);
  await estate.api.admin.delete('/v1/settings/SSH.CommandRules');
});

test('a package is found only on nodes that the viewer can see, and unsearched nodes are counted', async () => {
  const having = (version: string) => ({
    [software.commands.linux!.command]: `ii  lib_ssl  ${version}  amd64\nii  libxssl  1  all`,
  });
  const seen = await add('seen', having('3.0'), { platform: 'linux' });
  await add('hidden', having('1.1'), { platform: 'linux' });
  const unread = await add('unread', {}, { platform: 'linux' });
  await refresh('seen', 'hidden');
  const viewer = await estate.api.asUser({ grants: { read: [seen.id, unread.id] } });
  expect((await viewer.get('/v1/inventory/packages?name=*B_SSL')).body).toMatchObject({
    items: [{ node: 'seen', version: '3.0' }],
    nodesSearched: 1,
    nodesWithoutList: 1,
  });
  expect((await get('/v1/inventory/packages?name=lib_ssl&version=1.')).items).toMatchObject([
    { node: 'hidden' },
  ]);
  expect((await viewer.get('/v1/objects/hidden/software')).status).toBe(404);
});

describe('backups', () => {
  const path = '/v1/objects/saved/backups';
  let outputs: Record<string, unknown>;
  const backUp = async (text: string) => {
    outputs[RUN] = text;
    return post('/v1/backups', { node: 'saved' });
  };
  const stamp = (time: string) => `! Last configuration change at ${time} UTC Mon Jan 4 2027`;
  const community = (secret: string) => `snmp-server community ${secret} RO`;
  beforeAll(async () => {
    ({ outputs } = await add('saved', {}));
  });

  test('a new timestamp makes no version, and a new secret does without being shown', async () => {
    expect((await backUp(config(stamp('01:00:00'), community('first-Kx41')))).changed).toEqual(['saved']);
    expect((await backUp(config(stamp('02:00:00'), community('first-Kx41')))).changed).toEqual([]);
    expect((await backUp(config(stamp('02:00:00'), community('second-Zq77')))).changed).toEqual(['saved']);
    expect((await get(`${path}/diff`)).text).toMatch(/^\+snmp-server community \[secret:\w+\] RO$/m);
    expect(await get(`${path}/content?maxLines=2`)).toMatchObject({ placeholders: 1, lines: 3, nextLine: 3 });
    const sealed = await estate.api.db.column<Buffer>`select content from config_backups`;
    expect(Buffer.concat(sealed).includes('snmp-server')).toBe(false);
  });

  test('half a configuration is not saved', async () => {
    expect((await backUp('hostname saved\ninterface Gi0/1')).reason).toContain('not understood');
    expect(await get(`${path}/status`)).toMatchObject({ versions: 2, problem: expect.any(String) });
  });

  test("one node's backup cannot be read through another", async () => {
    const [{ id }] = (await get(path)).items;
    expect((await estate.api.admin.get(`/v1/objects/spelled/backups/content?backupId=${id}`)).status).toBe(
      404,
    );
  });

  test('versions are compared while 5,000 lines differ, and no more', async () => {
    async function diffOfAdding(length: number) {
      await backUp(config('hostname saved'));
      await backUp(config('hostname saved', ...Array.from({ length }, (_, n) => `vlan ${n}`)));
      return get(`${path}/diff`);
    }
    expect((await diffOfAdding(5000)).text).toContain('+vlan 0');
    expect((await diffOfAdding(5001)).reason).toContain('Over 5000 lines differ');
  });

  test('the oldest versions go', async () => {
    await estate.api.admin.put('/v1/settings/Backup.VersionsKept', { value: 1 });
    await backUp(config('hostname renamed'));
    expect((await get(path)).items).toHaveLength(1);
    expect((await get(`${path}/content`)).text).toContain('renamed');
    expect((await get(`${path}/diff`)).reason).toBe('An earlier backup was not found');
  });
});
