import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Platform } from '../../core/platforms';
import { freePort, isListening } from '../../embedded/ports';
import { hardware } from '../../features/inventory/hardware';
import { interfaces } from '../../features/inventory/interfaces';
import type { InventoryPart } from '../../features/inventory/part';
import { system } from '../../features/inventory/system';
import { lldp } from '../../features/topology/neighbours';
import { routes } from '../../features/topology/routing-table';
import { arp, macTable } from '../../features/topology/tables';
import { useEstate } from '../ssh/estate';
import { eventually } from '../support/eventually';
import { fromPyPI, INSTALL_MS } from './install';
import { startServer } from './server';

interface Device {
  platform: Platform;
  nos: string;
  /** FakeNOS ends every prompt in `>`, so the name gives the prompt the vendor's form. */
  name: string;
  parts: InventoryPart[];
}

const DEVICES: Device[] = [
  {
    platform: 'ios',
    nos: 'cisco_ios',
    name: 'Hall Switch',
    parts: [system, hardware, interfaces, lldp, arp, routes],
  },
  {
    platform: 'nxos',
    nos: 'cisco_nxos',
    name: 'n1',
    parts: [system, hardware, interfaces, lldp, macTable, routes],
  },
  {
    platform: 'eos',
    nos: 'arista_eos',
    name: 'e1(vrf:MGMT)',
    parts: [system, interfaces, lldp, arp, macTable, routes],
  },
  {
    platform: 'junos',
    nos: 'juniper_junos',
    name: 'a@b.example@j1',
    parts: [system, hardware, interfaces, lldp, arp, macTable],
  },
  { platform: 'vrp', nos: 'huawei_vrp', name: '<R&D-sw1', parts: [system, interfaces, lldp, arp, macTable] },
];
const LOGIN = { username: 'ops', password: 'right horse' };

const estate = useEstate();
const ports = new Map<Platform, number>();
const folder = mkdtempSync(join(tmpdir(), 'nocturne-fakenos-'));
let server: Awaited<ReturnType<typeof startServer>>;

beforeAll(async () => {
  const bin = await fromPyPI('fakenos', ['fakenos==1.2.1', 'paramiko==4.0.0']);
  const hosts = {};
  for (const { platform, nos, name } of DEVICES) {
    ports.set(platform, await freePort());
    hosts[platform] = {
      ...LOGIN,
      port: ports.get(platform),
      platform: nos,
      shell: { plugin: 'CMDShell', configuration: { base_prompt: name } },
    };
  }
  const loopback = { server: { plugin: 'ParamikoSshServer', configuration: { address: '127.0.0.1' } } };
  const inventory = join(folder, 'inventory.yaml');
  writeFileSync(inventory, stringify({ default: loopback, hosts }));
  server = await startServer(ports.get('ios'), join(bin, 'fakenos'), ['--inventory', inventory]);
  for (const port of ports.values()) await eventually(() => isListening(port), 60_000);
}, INSTALL_MS);

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const addNode = (platform: Platform, fields = {}, login = {}) =>
  estate.addNode(
    { ...LOGIN, port: ports.get(platform), enablePassword: 'up', ...login },
    { platform, ...fields },
  );

describe.each(DEVICES)('$nos', ({ platform, parts }) => {
  test('is logged in to and read, and its output is understood', async () => {
    const node = await addNode(platform);
    for (const part of parts) {
      const { command, parse } = part.commands[platform];
      const { ok, output } = await estate.run(node, command);
      expect({ command, ok, understood: parse(output).length > 0 }).toEqual({
        command,
        ok: true,
        understood: true,
      });
      expect(output.split('\n')[0]).not.toContain(command);
    }
  });
});

// Its IOS and EOS answer `show version` only after enable, which is not sent before the platform is known.
test.each(['nxos', 'junos', 'vrp'] as const)('%s is detected', async (platform) => {
  expect(await estate.check(await addNode(platform, { platform: null }))).toMatchObject({
    login: true,
    platform,
  });
});

test('paging is turned off, a whole configuration arrives, and a wrong command fails', async () => {
  const node = await addNode('ios');
  expect(await estate.run(node, 'terminal length 0')).toMatchObject({ ok: true, output: '' });
  const { output } = await estate.run(node, 'show running-config');
  expect(output.split('\n').length).toBeGreaterThan(100);
  expect(output).toMatch(/^hostname Hall Switch$.*^end$/ms);
  expect((await estate.run(node, 'show nonsense')).ok).toBe(false);
});

test('a wrong password is refused', async () => {
  const node = await addNode('ios', {}, { password: 'wrong' });
  expect((await estate.check(node)).problem).toContain('refused the login');
});
