import fc from 'fast-check';
import { asIp, asMac, portKey } from '../../core/common/network-names';
import { classify } from '../../core/devices/policy';
import { configuration } from '../../features/inventory/configuration';
import { hardware } from '../../features/inventory/hardware';
import { interfaces } from '../../features/inventory/interfaces';
import { software } from '../../features/inventory/software';
import { system } from '../../features/inventory/system';
import { cdp, lldp } from '../../features/topology/neighbours';
import { routes } from '../../features/topology/routing-table';
import { arp, macTable } from '../../features/topology/tables';

const PARTS = [system, hardware, software, interfaces, configuration, lldp, cdp, arp, macTable, routes];
const READINGS = PARTS.flatMap(({ commands }) => Object.entries<any>(commands));
const seeded = { seed: 7, numRuns: 100 };

test('the command policy classes every command as read-only', () => {
  const doubtful = READINGS.map(([platform, { command }]) => ({
    command,
    ...classify(platform as any, command, []),
  }));
  expect(doubtful.filter((verdict) => verdict.class !== 'read-only')).toEqual([]);
});

test('no parser throws on noise, or finds a row in a refusal', () => {
  const word = fc.constantFrom(
    '\n',
    ' ',
    ':',
    '=',
    '1',
    'up',
    'Chassis id',
    'NAME:',
    '10.0.0.1/8',
    'via',
    'aabb.cc00.0100',
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 60 }), (words) => {
      for (const [, { parse }] of READINGS) expect(parse(words.join(''))).toBeInstanceOf(Array);
    }),
    { ...seeded, numRuns: 30 },
  );
  for (const [, { parse }] of READINGS) expect(parse('Permission denied for this account')).toEqual([]);
});

test('every spelling of a MAC address reads the same', () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 6, maxLength: 6, min: 1 }), (bytes) => {
      const hex = Buffer.from(bytes).toString('hex');
      const grouped = (size: number, by: string) => hex.match(new RegExp(`.{${size}}`, 'g'))!.join(by);
      const short = [...bytes].map((byte) => byte.toString(16)).join(':');
      const spellings = [
        hex,
        short,
        grouped(2, '-').toUpperCase(),
        grouped(2, ' '),
        grouped(4, '.'),
        grouped(4, '-'),
        grouped(6, '-'),
      ];
      expect(new Set(spellings.map((one) => asMac(` ${one} `)))).toEqual(new Set([grouped(2, ':')]));
    }),
    seeded,
  );
  expect(['00:00:00:00:00:00', '10.1.1.1', 'aabb.cc00'].map((one) => asMac(one))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  ['010.001.002.003', '10.1.2.3'],
  ['10.1.2.3/24', '10.1.2.3'],
  ['::FFFF:10.1.2.3', '10.1.2.3'],
  ['[2001:DB8:0::0001]', '2001:db8::1'],
  ['fe80::1%eth0', 'fe80::1'],
  ['10.1.2.300', undefined],
])('the address %s is %s', (text, address) => expect(asIp(text)).toBe(address));

test('spellings of one port agree, and different ports do not', () => {
  const ports = [
    ['Gi0/1', 'Gig 0/1', 'GigabitEthernet0/1', 'GE0/1'],
    ['Te0/1', 'TenGigabitEthernet0/1'],
    ['Gi0/1.10'],
    ['Et1', 'Ethernet1'],
    ['ge-0/0/1', 'ge-0/0/1.0'],
    ['Po1', 'port-channel1'],
  ];
  expect(ports.map((names) => new Set(names.map(portKey)).size)).toEqual(ports.map(() => 1));
  expect(new Set(ports.flat().map(portKey)).size).toBe(ports.length);
});

const DEFAULT = { prefix: '0.0.0.0/0', nextHop: '10.0.0.1' };
const ON_LINK = { prefix: '10.0.0.0/24', nextHop: undefined };

test.each<[string, any, string[], object[]]>([
  [
    'linux',
    software,
    [
      'ii  libssl3:amd64  3.0.11-1  amd64  TLS',
      'rc  nano  7.2-1  amd64  editor',
      'rpm openssl-libs 3.0.7-27.el9',
    ],
    [
      { name: 'libssl3', version: '3.0.11-1' },
      { name: 'openssl-libs', version: '3.0.7-27.el9' },
    ],
  ],
  [
    'linux',
    hardware,
    [
      'model name\t: Lab CPU',
      'MemTotal:  8388608 kB',
      '4',
      'NAME="sda" TYPE="disk" SIZE="1T" MODEL="Lab Disk" SERIAL=""',
    ],
    [
      { model: 'Lab CPU', description: '4 logical processors' },
      { description: '8.0 GiB' },
      { name: 'sda', serial: undefined },
    ],
  ],
  [
    'ios',
    interfaces,
    ['Gi0/1  10.0.0.2  YES manual up   down', 'Gi0/2  unassigned  YES unset  administratively down down'],
    [
      { state: 'down', addresses: ['10.0.0.2'] },
      { state: 'disabled', addresses: [] },
    ],
  ],
  [
    'eos',
    interfaces,
    [
      'Et1   was connected once  notconnect  1   auto  auto  10GBASE-SR',
      'Et2       connected  in Po1  a-full a-1G',
    ],
    [
      { name: 'Et1', state: 'down', description: 'was connected once' },
      { name: 'Et2', state: 'up' },
    ],
  ],
  [
    'exos',
    interfaces,
    ['1:1   uplink    Default     E     A     1000  FULL', '1:2             Default     D     R'],
    [
      { name: '1:1', state: 'up' },
      { name: '1:2', state: 'disabled' },
    ],
  ],
  [
    'eos',
    lldp,
    [
      'Interface Ethernet1 detected 1 LLDP neighbors:',
      '  Neighbor 0200.0000.0001/"Ethernet7", age 3 seconds',
      '    Chassis ID     : 0200.0000.0001',
      '  - Port ID type: Interface name (5)',
      '    Port ID     : "Ethernet7"',
      '  - System Name: "spine"',
      'Interface Ethernet2 detected 0 LLDP neighbors:',
    ],
    [{ localPort: 'Ethernet1', name: 'spine', port: 'Ethernet7', chassis: '02:00:00:00:00:01' }],
  ],
  [
    'junos',
    lldp,
    [
      'ge-0/0/1.0   -    02:00:00:00:00:01   to the core     core.example.net',
      'ge-0/0/2.0   -    02:00:00:00:00:02   eth0',
    ],
    [
      { port: 'to the core', name: 'core.example.net' },
      { port: 'eth0', name: undefined },
    ],
  ],
  [
    'linux',
    macTable,
    ['02:00:00:00:00:01 dev tap0 vlan 5 master br0', '02:00:00:00:00:02 dev tap0 master br0 permanent'],
    [{ port: 'tap0', vlan: '5' }, { port: undefined }],
  ],
  [
    'junos',
    macTable,
    ['   staff    02:00:00:00:00:01   D     -   ge-0/0/4.0     0    0'],
    [{ port: 'ge-0/0/4.0' }],
  ],
  [
    'linux',
    routes,
    ['default via 10.0.0.1 dev eth0 metric 100', '10.0.0.0/24 dev eth0 scope link', 'blackhole 10.9.0.0/16'],
    [DEFAULT, ON_LINK],
  ],
  [
    'ios',
    routes,
    [
      'Gateway of last resort is 10.0.0.1 to network 0.0.0.0',
      'S*    0.0.0.0/0 [1/0] via 10.0.0.1',
      '      10.0.0.0/24 is subnetted, 2 subnets',
      'C        10.0.0.0 is directly connected, Vlan1',
      'O E2     10.0.5.0',
      '           [110/20] via 10.0.0.9, 1d02h, Vlan1',
    ],
    [DEFAULT, ON_LINK, { prefix: '10.0.5.0/24', nextHop: '10.0.0.9' }],
  ],
  [
    'nxos',
    routes,
    [
      '0.0.0.0/0, ubest/mbest: 1/0',
      '    *via 10.0.0.1, [1/0], 3w, static',
      '10.0.0.0/24, ubest/mbest: 1/0, attached',
      '    *via 10.0.0.2, Vlan1, [0/0], 3w, direct',
    ],
    [DEFAULT, ON_LINK],
  ],
  [
    'frr',
    routes,
    [
      'K>* 0.0.0.0/0 [0/0] via 10.0.0.1, eth0',
      'O   10.0.0.0/24 [110/20] via 10.0.1.9, eth1',
      'C>* 10.0.0.0/24 is directly connected, eth0',
    ],
    [DEFAULT, ON_LINK],
  ],
  [
    'junos',
    routes,
    [
      '0.0.0.0/0   *[Static/5] 3w',
      '            > to 10.0.0.1 via ge-0/0/0.0',
      '10.0.0.0/24  *[Direct/0] 3w',
      '            > via ge-0/0/0.0',
    ],
    [DEFAULT, ON_LINK],
  ],
  [
    'vrp',
    routes,
    [
      '   0.0.0.0/0   Static  60   0   RD   10.0.0.1   Vlanif1',
      '  10.0.0.0/24  Direct  0    0    D   10.0.0.2   Vlanif1',
    ],
    [DEFAULT, ON_LINK],
  ],
  [
    'routeros',
    routes,
    [
      ' 0 As dst-address=0.0.0.0/0 gateway=10.0.0.1',
      ' 1  s dst-address=0.0.0.0/0 gateway=10.0.0.7',
      ' 2 DAc dst-address=10.0.0.0/24 gateway=ether1',
    ],
    [DEFAULT, ON_LINK],
  ],
])('sample %#, of %s', (platform, part, lines, rows) => {
  expect(part.commands[platform].parse(lines.join('\n'))).toMatchObject(rows);
});

describe('less common layouts', () => {
  test('NX-OS optics have no quotes round their name', () => {
    const text =
      'NAME: "Chassis", DESCR: ""\nPID: X, SN: 1\nNAME: Ethernet1/4,  DESCR: ACME\nPID: 10G , SN: A7';
    expect(hardware.commands.nxos.parse(text)).toMatchObject([
      { name: 'Chassis', description: undefined },
      { name: 'Ethernet1/4', description: 'ACME', serial: 'A7' },
    ]);
  });

  test.each([
    ['nxos', 'Tunnel7  to-dr  connected none  none', { name: 'Tunnel7', state: 'up', description: 'to-dr' }],
    ['nxos', 'Tunnel8  set up later  down      admin down  Administratively down', { state: 'disabled' }],
    [
      'nxos',
      'Tunnel9  --  down      Link not connected  no route',
      { state: 'down', description: undefined },
    ],
    ['eos', 'Ma1 notconnect routed a-half a-10M 10/100', { name: 'Ma1', state: 'down' }],
  ])('%s lists the interface %j', (platform, line, expected) => {
    expect(interfaces.commands[platform].parse(line)).toMatchObject([expected]);
  });

  test.each([
    ['nxos', '  system:    version 15.2(1g)\n  cisco N9K-X1 ("supervisor")', { model: 'N9K-X1' }],
    [
      'vrp',
      'VRP (R) software, Version 5.1\nQuidway S9 Terabit Routing Switch uptime is 1 day',
      { model: 'S9' },
    ],
    [
      'ios',
      'Cisco IOS XE Software, Version V17_SPECIAL\nCisco IOS Software [X], Y Software, Version 17.3.1, Z',
      { osVersion: '17.3.1' },
    ],
  ])('%s describes itself as %j', (platform, text, expected) => {
    expect(system.commands[platform].parse(text)).toMatchObject([expected]);
  });

  test('RouterOS 7 gives a dynamic route no number', () => {
    const text =
      '0 As dst-address=192.0.2.0/24 gateway=198.51.100.9\n  DAd dst-address=0.0.0.0/0 gateway=198.51.100.1';
    expect(routes.commands.routeros.parse(text)).toEqual([
      { prefix: '192.0.2.0/24', nextHop: '198.51.100.9' },
      { prefix: '0.0.0.0/0', nextHop: '198.51.100.1' },
    ]);
  });

  test('an old Catalyst puts the address before the VLAN, and EXOS may put it in brackets', () => {
    const mac = '02:00:00:00:00:07';
    expect(macTable.commands.ios.parse('0200.0000.0007   Dynamic   20  FastEthernet0/3')).toEqual([
      { mac, vlan: '20', port: 'FastEthernet0/3' },
    ]);
    expect(arp.commands.exos.parse(`VR-Default  192.0.2.7  (${mac})  0  NO  users  20`)).toEqual([
      { address: '192.0.2.7', mac },
    ]);
  });
});
