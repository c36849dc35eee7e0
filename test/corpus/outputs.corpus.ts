import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { asMac } from '../../core/common/network-names';
import { hardware } from '../../features/inventory/hardware';
import { interfaces } from '../../features/inventory/interfaces';
import { system } from '../../features/inventory/system';
import { cdp, lldp } from '../../features/topology/neighbours';
import { arp, macTable } from '../../features/topology/tables';

const folder = join(process.env.NOCTURNE_CORPUS ?? '', 'outputs');

const entry = (row) => ({ address: row.ip_address ?? row.destination, mac: asMac(row.mac_address) });
const learned = (row) => ({
  mac: asMac(row.mac_address ?? row.destination_address),
  vlan: Number(row.vlan_id),
  port: [row.destination_port ?? row.ports ?? row.interface].flat()[0].split(',')[0],
});
const neighbour = (row) => ({
  localPort: row.local_interface,
  name: row.neighbor_name,
  chassis: asMac(row.chassis_id),
  address: row.mgmt_address,
});
const withPort = (row) => ({ ...neighbour(row), port: row.neighbor_interface });
const upOrDown = (up) => (up ? 'up' : 'down');

/** A recording, our part, and upstream's expected row in our terms. Fields that upstream leaves empty are not compared. */
const CASES: [string, any, (row: any) => object | false][] = [
  [
    'ios/show_version',
    system,
    (r) => ({ hostname: r.hostname, model: r.hardware[0], serial: r.serial[0], osVersion: r.version }),
  ],
  [
    'nxos/show_version',
    system,
    (r) => ({ hostname: r.hostname, model: r.platform, serial: r.serial, osVersion: r.os }),
  ],
  [
    'junos/show_version_ex',
    system,
    (r) => ({ hostname: r.hostname, model: r.model, osVersion: r.junos_version }),
  ],
  [
    'vrp/display_version2',
    system,
    (r) => ({ model: r.model, osVersion: `${r.vrp_version} (${r.product_version})` }),
  ],
  [
    'routeros/system_resource_print_1',
    system,
    (r) => ({ model: r.board_name, osVersion: r.version.split(' ')[0] }),
  ],
  [
    'ios/show_inventory',
    hardware,
    (r) => ({ name: r.name, description: r.descr, model: r.pid, serial: r.sn }),
  ],
  [
    'linux/ip_address_show',
    interfaces,
    (r) => ({
      name: r.interface.split('@')[0],
      mac: asMac(r.mac_address),
      addresses: [...r.ip_addresses, ...r.ipv6_addresses],
    }),
  ],
  [
    'ios/show_ip_interface_brief',
    interfaces,
    (r) => ({
      name: r.interface,
      state: r.status.startsWith('admin') ? 'disabled' : r.proto,
      addresses: r.ip_address === 'unassigned' ? [] : [r.ip_address],
    }),
  ],
  [
    'nxos/show_interface_status1',
    interfaces,
    (r) => ({
      name: r.port,
      state: upOrDown(r.status === 'connected'),
      description: r.name.replace('--', '').trim(),
    }),
  ],
  [
    'junos/show_interfaces2',
    interfaces,
    (r) => ({ name: r.interface, state: r.link_status.toLowerCase(), description: r.description }),
  ],
  [
    'vrp/display_interface_brief',
    interfaces,
    (r) => ({
      name: r.interface.split('(')[0],
      state: r.phy === '*down' ? 'disabled' : upOrDown(r.phy.startsWith('up')),
    }),
  ],
  [
    'routeros/interface_print_terse_without-paging',
    interfaces,
    (r) => ({
      name: r.name,
      mac: asMac(r.mac_address),
      state: r.status === 'X' ? 'disabled' : upOrDown(r.status === 'R'),
    }),
  ],
  ['ios/show_cdp_neighbors_detail', cdp, withPort],
  ['nxos/show_cdp_neighbors_detail', cdp, (r) => ({ ...withPort(r), address: r.interface_ip })],
  ['ios/show_lldp_neighbors_detail1', lldp, neighbour],
  ['nxos/show_lldp_neighbors_detail', lldp, withPort],
  ['junos/show_lldp_neighbors_ae7', lldp, withPort],
  ['vrp/display_lldp_neighbor3', lldp, neighbour],
  [
    'routeros/ip_neighbor_print_detail_line_wrap',
    lldp,
    (r) => ({
      localPort: r.interface.split(',')[0],
      name: r.identity,
      chassis: asMac(r.mac_address),
      address: r.ip_address,
    }),
  ],
  ['ios/show_ip_arp', arp, entry],
  ['junos/show_arp_no-resolve', arp, entry],
  ['vrp/display_arp_all', arp, entry],
  ['exos/show_iparp', arp, entry],
  ['routeros/ip_arp_print_without-paging', arp, (r) => r.mac_address !== '' && entry(r)],
  ['ios/show_mac-address-table2', macTable, learned],
  ['nxos/show_mac_address-table', macTable, learned],
  ['vrp/display_mac-address', macTable, learned],
  ['exos/show_fdb', macTable, learned],
];

const parsed = (name: string, part) =>
  part.commands[name.split('/')[0]].parse(readFileSync(join(folder, `${name}.txt`), 'utf8'));
const upstream = (name: string) => parse(readFileSync(join(folder, `${name}.yml`), 'utf8')).parsed_sample;
const stated = (row: object) => Object.fromEntries(Object.entries(row).filter(([, value]) => value));

let compared = 0;
afterAll(() => process.stderr.write(`${compared} rows compared\n`));

test.each(CASES)('%s', (name, part, translate) => {
  const expected = upstream(name).map(translate).filter(Boolean).map(stated);
  compared += expected.length;
  expect(parsed(name, part).map((row) => ({ ...row, vlan: Number(row.vlan) }))).toMatchObject(expected);
});

test('junos/show_chassis_hardware has every serial number that upstream finds', () => {
  const serials = upstream('junos/show_chassis_hardware')
    .flatMap(Object.entries)
    .filter(([field, value]) => field.endsWith('serial_number') && value && value !== 'BUILTIN')
    .map(([, value]) => value);
  expect(serials.length).toBeGreaterThan(0);
  expect(parsed('junos/show_chassis_hardware', hardware).map(({ serial }) => serial)).toEqual(
    expect.arrayContaining(serials),
  );
});
