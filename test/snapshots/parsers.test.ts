import { classify } from '../../core/devices/policy';
import { parseCommand } from '../../core/devices/terminal';
import { definitionOf, PLATFORMS, type Platform } from '../../core/platforms';
import { parseIptables } from '../../core/platforms/linux/state/iptables';
import { parseNftables } from '../../core/platforms/linux/state/nftables';
import { parseRoutes } from '../../core/platforms/linux/state/routes';
import { parseDaemons, parseUnits } from '../../core/platforms/linux/state/services';
import type { PartName } from '../../core/platforms/types/state';
import { comparePart } from '../../features/snapshots/compare';
import { describeChange } from '../../features/snapshots/describe';

function read(platform: Platform, part: PartName, answer: (command: string) => string | undefined) {
  const run = async (command: string) => answer(command);
  return definitionOf(platform).state![part]!({
    run,
    runAsRoot: run,
    previous: () => undefined,
  }) as Promise<any>;
}

test.each(PLATFORMS)('every snapshot command of %s is a plain read', async (platform) => {
  const asked = new Set<string>();
  for (const part of Object.keys(definitionOf(platform).state ?? {})) {
    await read(platform, part as PartName, (command) => void asked.add(command));
  }
  const others = [...asked].filter((command) => {
    const verdict = classify(platform, command);
    return verdict.class !== 'read-only' || verdict.printsSecret || verdict.heavy;
  });
  expect(others).toEqual([]);
});

test('a command for the Linux shell is classified as bash, and is never typed at a prompt', () => {
  const classes = ['ip link show', 'ip link set eth0 down', 'rm -rf /'].map(
    (command) => classify('frr', `linux: ${command}`).class,
  );
  expect(classes).toEqual(['read-only', 'write', 'dangerous']);
  expect(classify('ios', 'linux: ip link show').class).toBe('write');
  expect(() => parseCommand("linux: echo '\nconfigure terminal\n'")).toThrow('Nothing was sent');
});

test('Linux routes keep every next hop, their type, their table and their family', () => {
  const routes = parseRoutes(`default via 192.0.2.1 dev eth0 table 100 mtu lock 1300
blackhole 198.51.100.0/24 proto static metric 20
203.0.113.9 nhid 13 proto bgp metric 20
\tnexthop via inet6 fe80::1 dev eth0 weight 1
\tnexthop via 192.0.2.5 dev eth1 weight 1
\tnexthop via 192.0.2.9 dev eth2 weight 1 dead linkdown
local 192.0.2.2 dev eth0 table local proto kernel scope host src 192.0.2.2
fe80::/64 dev eth1 proto kernel metric 256 pref medium
default via fe80::2 dev eth0 proto ra metric 1024 expires 29sec pref medium`);
  expect(routes).toMatchObject([
    { prefix: '0.0.0.0/0', protocol: 'static', table: '100', mtu: 1300 },
    { prefix: '198.51.100.0/24', type: 'blackhole', nextHops: [] },
    {
      prefix: '203.0.113.9/32',
      nextHops: [{ address: 'fe80::1' }, { address: '192.0.2.5', interface: 'eth1' }],
    },
    { prefix: '::/0', protocol: 'ra' },
  ]);
});

test('of a full routing table, only the routes that were not learned are kept', async () => {
  const learned = Array.from(
    { length: 3000 },
    (_, n) => `10.${n >> 8}.${n & 255}.0/24 via 192.0.2.1 dev eth0 proto bgp`,
  );
  const own =
    '203.0.113.0/24 \\\tnexthop via 192.0.2.1 dev eth0 weight 1 \\\tnexthop via 192.0.2.5 dev eth1 weight 1';
  const table = await read('linux', 'routes', (command) =>
    command.includes('grep') ? own : learned.join('\n'),
  );
  expect(table).toMatchObject({ partial: true, routes: [{ prefix: '203.0.113.0/24', nextHops: [{}, {}] }] });
});

test('nftables conditions are understood, or marked as not understood', () => {
  const [chain] = parseNftables(`table inet f {
\tset bad {
\t\ttype ipv4_addr
\t\telements = { 192.0.2.1,
\t\t\t     198.51.100.0/24 }
\t}
\tchain fw {
\t\ttype filter hook forward priority filter - 5; policy drop;
\t\tip saddr != @bad tcp dport { 80, 1000-2000 } counter packets 7 bytes 420 drop
\t\tiifname "eth*" ct state established,related accept comment "never drop these"
\t\tip daddr . tcp dport { 192.0.2.1 . 22 } jump more
\t\tmeta length > 1400 log prefix "big drop " reject with icmp port-unreachable
\t}
}`);
  expect(chain).toMatchObject({ family: 'inet', hook: 'forward', priority: -5, policy: 'drop' });
  const [set, state, joined, length] = chain!.rules;
  expect(set).toEqual({
    text: 'ip saddr != @bad tcp dport { 80, 1000-2000 } counter drop',
    action: 'drop',
    packets: 7,
    matches: [
      { field: 'source', values: ['192.0.2.1', '198.51.100.0/24'], negated: true },
      { field: 'protocol', values: ['tcp'] },
      { field: 'destinationPort', values: ['80', '1000-2000'] },
    ],
  });
  expect(state).toMatchObject({
    action: 'accept',
    matches: [{ values: ['eth*'] }, { values: ['established', 'related'] }],
  });
  expect(joined).toMatchObject({ action: 'jump', target: 'more' });
  expect(joined!.matches.map(({ field }) => field)).toEqual(['protocol', 'other']);
  expect(length).toMatchObject({
    action: 'reject',
    matches: [{ field: 'other', values: ['meta length > 1400'] }],
  });
});

test('a rule with a very long list keeps its verdict, and differs when the list does', () => {
  const ruleWith = (count: number) => {
    const list = Array.from({ length: count }, (_, n) => `192.0.2.${n}`).join(', ');
    return parseNftables(`table ip f {\n\tchain in {\n\t\tip saddr { ${list} } drop\n\t}\n}`)[0]!.rules[0]!;
  };
  expect(ruleWith(200)).toMatchObject({ action: 'drop', matches: [{ field: 'other' }] });
  expect(ruleWith(200).text).not.toBe(ruleWith(201).text);
});

test('a value of a wrong type in JSON is left out, or the part is not understood', async () => {
  const peer = { bgpState: 'Idle', remoteAs: '1.10', nbrDesc: [] };
  expect(await read('frr', 'bgp', () => JSON.stringify({ default: { '192.0.2.1': peer } }))).toMatchObject([
    { remoteAs: 65_546, description: undefined },
  ]);
  await expect(read('linux', 'interfaces', () => '[{"ifname":1,"flags":[]}]')).rejects.toThrow(SyntaxError);
});

test('iptables rules have the same shape', () => {
  const [chain] = parseIptables(
    `*nat
:PREROUTING ACCEPT [0:0]
:WEB - [0:0]
[3:180] -A PREROUTING ! -s 192.0.2.0/24 -i eth+ -p tcp -m multiport --dports 80,8000:8080 -m comment --comment "a -j b" -j WEB
[0:0] -A PREROUTING -m mark --mark 0x1 -j DNAT --to-destination 192.0.2.8:80
COMMIT`,
    'ip',
  );
  expect(chain).toMatchObject({ type: 'nat', hook: 'prerouting', priority: -100, policy: 'accept' });
  expect(chain!.rules).toMatchObject([
    {
      action: 'jump',
      target: 'WEB',
      packets: 3,
      matches: [
        { field: 'source', negated: true },
        { values: ['eth*'] },
        { values: ['tcp'] },
        { values: ['80', '8000-8080'] },
      ],
    },
    { action: 'dnat', target: '192.0.2.8:80', matches: [{ field: 'other' }] },
  ]);
});

test("the snapshot's own login is neither a unit nor a daemon", () => {
  const units = parseUnits(`● nginx.service loaded failed failed A web server
user@1000.service loaded active running User Manager
gone.service not-found inactive dead gone.service`);
  expect(units).toEqual([{ name: 'nginx.service', state: 'failed', detail: 'failed' }]);
  const daemons = parseDaemons(`1 0 Ss ? root init
2 0 S ? root kthreadd
3 2 I ? root kworker/0:1
10 1 Ss ? root sshd
11 10 Ss ? ops sshd
12 11 R ? ops find
20 1 Ss ? root nginx
21 20 T ? www-data nginx`);
  expect(daemons.map(({ name, stopped }) => [name, stopped])).toEqual([
    ['init', undefined],
    ['sshd', undefined],
    ['nginx', true],
  ]);
});

test('Cisco-style routes and BGP peers are read from IOS, EOS and NX-OS', async () => {
  const routesOf = async (platform: Platform, text: string) =>
    (await read(platform, 'routes', (command) => (command.endsWith('summary') ? 'Total  2  4' : text)))
      .routes;
  const twoHops = [
    { address: '192.0.2.1', interface: 'Ethernet1' },
    { address: '192.0.2.5', interface: 'Ethernet2' },
  ];
  const ios = `Gateway of last resort is 192.0.2.1 to network 0.0.0.0
      203.0.113.0/25 is subnetted, 2 subnets
O IA     203.0.113.0 [110/2] via 192.0.2.1, 1d18h, Ethernet1
                     [110/2] via 192.0.2.5, 1d18h, Ethernet2
S        203.0.113.128 is directly connected, Null0`;
  expect(await routesOf('ios', ios)).toMatchObject([
    { prefix: '203.0.113.0/25', protocol: 'ospf', nextHops: twoHops },
    { prefix: '203.0.113.128/25', protocol: 'static', type: 'blackhole' },
  ]);
  const eos = ` B E      203.0.113.0/25 [200/0] via 192.0.2.1, Ethernet1\n${' '.repeat(33)}via 192.0.2.5, Ethernet2`;
  expect(await routesOf('eos', eos)).toMatchObject([{ protocol: 'bgp', nextHops: twoHops }]);
  const nxos = `203.0.113.0/25, ubest/mbest: 2/0
    *via 192.0.2.1, Ethernet1, [110/3], 5d18h, ospf-10, intra
    *via 192.0.2.5, Ethernet2, [110/3], 5d18h, ospf-10, intra
     via 192.0.2.9, [200/0], 5d18h, bgp-64500, internal`;
  expect(await routesOf('nxos', nxos)).toMatchObject([{ protocol: 'ospf', nextHops: twoHops }]);

  const summary = `BGP router identifier 192.0.2.2, local AS number 1.10
192.0.2.1       4        64501     120     118       57    0    0 3w0d           12
192.0.2.5       4        64502       0       0        1    0    0 never    Idle (Admin)`;
  expect(await read('ios', 'bgp', () => summary)).toMatchObject([
    { localAs: 65_546, remoteAs: 64_501, state: 'Established', families: { ipv4Unicast: { received: 12 } } },
    { state: 'Idle', shutdown: true },
  ]);
});

describe('differences', () => {
  const between = (part: PartName, before: unknown, after: unknown) =>
    comparePart(part, { [part]: before }, { [part]: after }).map(describeChange);

  test.each([
    ['interface Gi0/1\n mtu 1500\n!\ninterface Gi0/2\n mtu 1500\nend', 'interface Gi0/1'],
    ['interfaces {\n    ge-0/0/0 {\n        mtu 1500;\n    }\n}', 'interfaces > ge-0/0/0'],
    ['/interface ethernet\nmtu 1500\n/ip address\nadd address=192.0.2.1/24', '/interface ethernet'],
  ])('a configuration line is named with its section', (text, section) => {
    expect(between('configuration', text, text.replace('1500', '1400'))).toEqual([
      `configuration [${section}]: removed "mtu 1500"`,
      `configuration [${section}]: added "mtu 1400"`,
    ]);
  });

  test('the order of firewall rules counts, and their counters do not', () => {
    const chain = (packets: number, ...texts: string[]) => [
      {
        family: 'ip',
        table: 'filter',
        name: 'INPUT',
        rules: texts.map((text) => ({ text, packets, matches: [] })),
      },
    ];
    expect(between('firewall', chain(1, 'accept', 'drop'), chain(9, 'accept', 'drop'))).toEqual([]);
    expect(between('firewall', chain(1, 'accept', 'drop'), chain(1, 'drop', 'accept'))).toEqual([
      'firewall ip filter INPUT: order of rules accept; drop -> drop; accept',
    ]);
  });

  test('a flood of learned routes is cut short, and does not hide a static one', () => {
    const route = (n: number, protocol: string) => ({
      prefix: `10.0.${n}.0/24`,
      type: 'blackhole',
      protocol,
      nextHops: [],
    });
    const routes = [...Array.from({ length: 100 }, (_, n) => route(n, 'bgp')), route(200, 'static')];
    const changes = between('routes', { routes: [] }, { routes });
    expect([changes.length, changes[0], changes.at(-1)]).toEqual([
      32,
      'routes 10.0.200.0/24: added route "static blackhole"',
      'routes: 70 more differences were not recorded',
    ]);
  });
});
