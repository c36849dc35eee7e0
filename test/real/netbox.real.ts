import { getObject } from '../../core/estate/object-views';
import { createRegistry } from '../../features';
import { peersOf } from '../../features/topology/links';
import { startApi, type TestApi } from '../support/api';
import { INSTALL_MS } from './install';
import { startNetbox } from './netbox-server';

let api: TestApi;
let netbox: Awaited<ReturnType<typeof startNetbox>>;
const devices: Record<string, number> = {};

/** Three switches, of which two are cabled through a patch panel, and a virtual machine. */
async function fillNetbox() {
  const { add, request } = netbox;
  const named = (name: string) => ({ name, slug: name.toLowerCase().replace(/\W+/g, '-') });
  const site = await add('dcim/sites', named('Zürich'));
  const manufacturer = await add('dcim/manufacturers', named('Acme'));
  const common = {
    site,
    role: await add('dcim/device-roles', named('Core')),
    device_type: await add('dcim/device-types', { manufacturer, model: 'One', slug: 'one' }),
  };
  const assign = (type: string, id: number, address: string) =>
    add('ipam/ip-addresses', { address, assigned_object_type: type, assigned_object_id: id });

  const ports: number[] = [];
  for (const [name, platform, address, status] of [
    ['core-1', 'Cisco IOS XE', '127.4.0.1/24', 'active'],
    ['core-2', 'Juniper Junos', '127.4.0.2/24', 'active'],
    ['core-3', 'Arista EOS', '::1/128', 'planned'],
  ] as const) {
    const fields = { ...common, name, status, platform: await add('dcim/platforms', named(platform)) };
    const device = await add('dcim/devices', fields);
    const port = await add('dcim/interfaces', {
      device,
      name: `Ethernet${ports.length + 1}`,
      type: '1000base-t',
    });
    const primary = {
      [address.includes(':') ? 'primary_ip6' : 'primary_ip4']: await assign('dcim.interface', port, address),
    };
    await request('PATCH', `dcim/devices/${device}`, primary);
    devices[name] = device;
    ports.push(port);
  }

  const panel = { device: await add('dcim/devices', { ...common, name: 'Panel A' }), type: '8p8c' };
  const rear = await add('dcim/rear-ports', { ...panel, name: 'rear' });
  const front = await add('dcim/front-ports', {
    ...panel,
    name: 'front',
    rear_ports: [{ position: 1, rear_port: rear }],
  });
  for (const [port, type, id] of [
    [ports[0], 'dcim.frontport', front],
    [ports[1], 'dcim.rearport', rear],
  ]) {
    await add('dcim/cables', {
      a_terminations: [{ object_type: 'dcim.interface', object_id: port }],
      b_terminations: [{ object_type: type, object_id: id }],
    });
  }

  const platform = await add('dcim/platforms', named('Debian 12'));
  const machine = await add('virtualization/virtual-machines', { name: 'vm-1', site, platform });
  const nic = await add('virtualization/interfaces', { virtual_machine: machine, name: 'eth0' });
  const primary_ip4 = await assign('virtualization.vminterface', nic, '127.4.0.9/24');
  await request('PATCH', `virtualization/virtual-machines/${machine}`, { primary_ip4 });
}

beforeAll(async () => {
  api = await startApi();
  netbox = await startNetbox();
  await fillNetbox();
}, INSTALL_MS);
afterAll(() => Promise.all([api?.close(), netbox?.stop()]));

async function addSource(name: string, token: string, fields = {}) {
  await api.admin.post('/v1/sources', { name, kind: 'netbox', url: netbox.url, login: { token }, ...fields });
  return async (action: string) => (await api.admin.post(`/v1/sources/${name}/${action}`, {})).body;
}

async function node(name: string): Promise<any> {
  const [id] = await api.db.column<number>`select id from objects where name = ${name}`;
  return getObject(api.db, api.admin.actor, id!);
}

test('both kinds of token log in, a filter applies, and a wrong token is refused', async () => {
  const tested = async (...source: Parameters<typeof addSource>) =>
    JSON.stringify(await (await addSource(...source))('test'));
  expect(await tested('v1', netbox.tokens.v1)).toContain('NetBox lists 4 devices');
  expect(await tested('v2', netbox.tokens.v2, { filter: 'status=planned' })).toContain(
    'NetBox lists 1 device',
  );
  expect(await tested('wrong', `${netbox.tokens.v2.slice(0, -4)}0000`)).toContain('403');
});

test('a sync reads every page, follows a patch panel, and keeps up with changes', async () => {
  const source = await addSource('netbox', netbox.tokens.v2, { virtualMachines: true });
  const first = await source('sync');
  expect(first).toMatchObject({ outcome: 'complete', problems: [], listed: 5, created: 4, linksAdded: 1 });
  expect(first.notes).toMatchObject([{ examples: ['Panel A'] }]);

  const core = await node('core-1');
  expect(core).toMatchObject({ address: '127.4.0.1', platform: 'ios', tags: ['role:core', 'status:active'] });
  expect(core.ancestors.at(-1).name).toBe('Zürich');
  expect(await node('core-3')).toMatchObject({ address: '::1', platform: 'eos', managed: false });
  expect(await node('vm-1')).toMatchObject({ address: '127.4.0.9', platform: 'linux' });
  expect(await peersOf(api.db, api.admin.actor, (await node('core-2')).id)).toMatchObject([
    { localPort: 'Ethernet2', nodeId: core.id, port: 'Ethernet1' },
  ]);
  const query = createRegistry().find('netbox-query')!;
  const ask = async (input: object) => {
    const context: any = { ...api.services, actor: api.admin.actor, signal: new AbortController().signal };
    return ((await query.handler(context, query.input.parse({ source: 'netbox', ...input }))) as any).items;
  };
  expect(await ask({ node: 'core-1', list: 'devices' })).toMatchObject([
    { name: 'core-1', site: 'Zürich', status: 'active' },
  ]);
  expect(await ask({ node: 'core-1', list: 'interfaces' })).toMatchObject([
    { connected_endpoints: ['core-2 Ethernet2'] },
  ]);
  expect(await ask({ node: 'core-2', list: 'addresses' })).toMatchObject([{ address: '127.4.0.2/24' }]);
  expect(await ask({ node: 'vm-1', list: 'devices' })).toMatchObject([{ name: 'vm-1' }]);
  expect(await ask({ node: 'vm-1', list: 'interfaces' })).toMatchObject([{ name: 'eth0' }]);
  expect(await ask({ node: 'vm-1', list: 'addresses' })).toMatchObject([{ assigned_object: 'vm-1 eth0' }]);
  expect(await ask({ list: 'devices', text: 'panel' })).toMatchObject([{ name: 'Panel A' }]);
  for (const list of ['prefixes', 'vlans', 'circuits', 'sites', 'virtual-machines'])
    expect(await ask({ list, text: 'no such thing' })).toEqual([]);
  expect(await source('sync')).toMatchObject({ changes: [], linksAdded: 0, linksRemoved: 0 });

  await netbox.request('PATCH', `dcim/devices/${devices['core-1']}`, { name: 'spine-1' });
  await netbox.request('DELETE', `dcim/devices/${devices['core-2']}`);
  expect(await source('sync')).toMatchObject({
    outcome: 'complete',
    updated: 1,
    archived: 1,
    // It was the only link, and removing all of them waits for an admin.
    held: [expect.stringContaining('link')],
  });
  expect((await node('spine-1')).id).toBe(core.id);
});
