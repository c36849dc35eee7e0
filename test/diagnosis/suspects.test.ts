import { chain, dropPort, Fabric, route } from './fabric';

function withDecoys(fabric: Fabric): Fabric {
  fabric.changed('leaf1', 'configuration', 'interface up1', 'description Uplink', null, 'description Uplink');
  fabric.changed(
    'leaf2',
    'configuration',
    '',
    'ip route 192.0.2.0/24 blackhole',
    null,
    'ip route 192.0.2.0/24 blackhole',
  );
  fabric.changed('web2', 'files', '/etc/motd', 'content', 'a', 'b');
  fabric.changed('web2', 'sysctls', 'net.core.somaxconn', 'value', '4096', '8192');
  return fabric;
}

function runOspf(fabric: Fabric): void {
  for (const node of fabric.nodes.filter(({ platform }) => platform === 'frr')) {
    const ports = node.interfaces!.filter(({ name }) => name !== 'lan');
    node.ospfInterfaces = ports.map(({ name }) => ({ name, area: '0.0.0.0', helloSeconds: 10 }));
    node.ospfNeighbours = ports.map(({ name }) => ({ interface: name, routerId: name, state: 'Full' }));
  }
  fabric.node('leaf1').ospfNeighbours!.shift();
  fabric.node('spine1').ospfNeighbours!.shift();
}

const FAULTS: [cause: string, plant: (fabric: Fabric) => unknown][] = [
  [
    'leaf1 up1 link-down',
    (f) => {
      f.port('leaf1', 'up1').state = 'disabled';
      f.port('spine1', 'down1').state = 'down';
      f.dropSession();
    },
  ],
  ['spine2 down2 mtu', (f) => Object.assign(f.port('spine2', 'down2'), { mtu: 1400 })],
  [
    'spine1 down2 link-quality',
    (f) =>
      Object.assign(f.node('spine1'), {
        qdiscs: [{ interface: 'down2', kind: 'netem', parent: 'root', options: 'loss 30%' }],
      }),
  ],
  ['web3 eth0 addressing', (f) => f.port('web3', 'eth0').addresses.push('10.1.2.10/24')],
  ['leaf1 10.0.1.2 routing-session', (f) => Object.assign(f.dropSession(), { remoteAs: 64999 })],
  ['leaf1 10.0.1.2 routing-session', (f) => Object.assign(f.dropSession(), { shutdown: true })],
  [
    'leaf1 10.0.1.2 routing-session',
    (f) => f.configure('leaf1', `neighbor ${f.dropSession().peer} password x`),
  ],
  ['spine1 10.0.1.3 routing-session', (f) => f.dropSession() && f.node('spine1').bgp!.shift()],
  [
    'spine1 input firewall',
    (f) => f.dropSession() && f.node('spine1').firewall!.push(chain('input', [dropPort(179)])),
  ],
  [
    'leaf1 up1 routing-session',
    (f) => {
      runOspf(f);
      f.node('leaf1').ospfInterfaces![0]!.helloSeconds = 3;
    },
  ],
  [
    'spine1 down1 routing-session',
    (f) => {
      runOspf(f);
      f.node('spine1').ospfInterfaces![0]!.passive = true;
    },
  ],
  [
    'leaf2 10.1.2.0/24 routing-policy',
    (f) => {
      f.node('leaf2').configuration = f.node('leaf2').configuration!.replace(' network 10.1.2.0/24\n', '');
      f.withdraw('10.1.2.0/24', 'spine1', 'spine2', 'leaf1', 'leaf3');
    },
  ],
  [
    'leaf2 IN routing-policy',
    (f) => {
      for (const { peer } of f.node('leaf2').bgp!) f.configure('leaf2', `neighbor ${peer} prefix-list IN in`);
      f.node('leaf2').configuration +=
        'ip prefix-list IN seq 5 deny 10.1.0.0/23 le 24\nip prefix-list IN seq 9 permit any\n';
      f.withdraw('10.1.1.0/24', 'leaf2');
    },
  ],
  [
    'spine2 10.1.2.0/25 static-route',
    (f) => f.node('spine2').routes!.routes.push({ ...route('10.1.2.0/25', 'static'), type: 'blackhole' }),
  ],
  [
    'spine2 10.1.2.10/32 static-route',
    (f) => f.node('spine2').routes!.routes.push(route('10.1.2.10/32', 'static', ['down1', '10.0.2.3'])),
  ],
  ['web2 0.0.0.0/0 static-route', (f) => f.withdraw('0.0.0.0/0', 'web2')],
  [
    'spine2 forward firewall',
    (f) => f.node('spine2').firewall!.push(chain('forward', [dropPort(23), dropPort(80)])),
  ],
  [
    'spine2 forward firewall',
    (f) => {
      const matches = [{ field: 'state', values: ['invalid'] }];
      f.node('spine2').firewall!.push(
        chain('forward', [{ text: 'ct state invalid drop', action: 'drop', matches, packets: 9 }]),
      );
    },
  ],
  [
    'leaf1 prerouting nat',
    (f) => {
      const rule = {
        ...dropPort(80),
        text: 'tcp dport 80 dnat to 10.1.3.10',
        action: 'dnat',
        target: '10.1.3.10',
      };
      f.node('leaf1').firewall!.push(chain('prerouting', [rule], { type: 'nat' }));
    },
  ],
  [
    'leaf2 net.ipv4.ip_forward kernel-setting',
    (f) => Object.assign(f.node('leaf2'), { sysctls: { 'net.ipv4.ip_forward': '0' } }),
  ],
  [
    'web1 /etc/hosts dns',
    (f) => Object.assign(f.node('web1'), { hosts: [{ address: '10.1.3.10', names: ['web2'] }] }),
  ],
  ['web2 nginx service-down', (f) => Object.assign(f.node('web2'), { listeners: [], daemons: [] })],
  [
    'web2 nginx service-config',
    (f) => Object.assign(f.node('web2').listeners![0]!, { address: '127.0.0.1' }),
  ],
  [
    'web2 /var resources',
    (f) =>
      Object.assign(f.node('web2'), {
        mounts: [{ path: '/var', device: 'sda', type: 'ext4', readOnly: false, inodes: 900, freeInodes: 0 }],
      }),
  ],
  [
    'web2 /etc/web.crt certificate',
    (f) =>
      Object.assign(f.node('web2'), {
        certificates: [
          {
            path: '/etc/web.crt',
            subject: 'web2',
            names: ['web2'],
            notBefore: '2028-01-01',
            notAfter: '2029-01-01',
          },
        ],
      }),
  ],
  [
    'web2 /etc/nginx/nginx.conf service-config',
    (f) => f.changed('web2', 'files', '/etc/nginx/nginx.conf', 'content', 'a', 'b'),
  ],
];

test.each(FAULTS)('%s ranks first among harmless changes', (cause, plant) => {
  const fabric = withDecoys(new Fabric());
  plant(fabric);
  const [first] = fabric.suspects();
  expect(`${first?.node} ${first?.component} ${first?.kind}`).toBe(cause);
});

test('a stopped service is one suspect, though its unit, its process and its port are all gone', () => {
  const fabric = new Fabric();
  fabric.changed('web2', 'units', 'redis.service', 'state', 'active', null);
  fabric.changed('web2', 'daemons', 'redis', 'state', 'running', null);
  fabric.changed('web2', 'listeners', 'tcp/6379', 'listener', 'redis on 0.0.0.0', null);
  expect(fabric.suspects()).toMatchObject([{ node: 'web2', component: 'redis', kind: 'service-down' }]);
});

test('a healthy network has no suspects, also after a cosmetic change or one that was undone', () => {
  const fabric = new Fabric();
  fabric.node('web2').firewall!.push(chain('input', [dropPort(23)]));
  for (const name of ['web1', 'web2'])
    fabric.node(name).interfaces!.push({ name: 'docker0', state: 'down', addresses: ['172.17.0.1/16'] });
  expect(fabric.suspects()).toEqual([]);
  fabric.changed('web2', 'files', '/etc/motd', 'content', 'a', 'b');
  fabric.changed('leaf1', 'interfaces', 'up1', 'mtu', '1500', '1400');
  fabric.changed('leaf1', 'interfaces', 'up1', 'mtu', '1400', '1500');
  expect(fabric.suspects()).toEqual([]);
});

test('the effects of a setting fold into it, and its change is quoted', () => {
  const fabric = new Fabric();
  FAULTS[0]![1](fabric);
  fabric.changed('leaf1', 'interfaces', 'up1', 'admin', 'up', 'down');
  expect(fabric.suspects()).toMatchObject([
    {
      summary: expect.stringMatching(/administratively down.*admin up -> down/),
      effects: [expect.any(String), expect.any(String), '1 more'],
    },
  ]);
});

test('of two ends that disagree, the one that changed ranks first, even if its value is the usual one', () => {
  const fabric = new Fabric();
  fabric.port('spine1', 'down1').mtu = 9000;
  fabric.changed('leaf1', 'interfaces', 'up1', 'mtu', '9000', '1500');
  expect(fabric.suspects()[0]).toMatchObject({ node: 'leaf1', component: 'up1', kind: 'mtu' });
});

test('with no history, a recent edit is a suspect, but a file that came with the node is not', () => {
  const fabric = new Fabric();
  const file = (path: string, modifiedAt: string) => ({
    path,
    modifiedAt,
    mode: '644',
    owner: 'root:root',
    hash: 'a',
  });
  const files = ['/etc/hostname', '/etc/nginx/nginx.conf'].map((path) => file(path, '2030-01-01T10:00:00Z'));
  fabric.node('web2').files = files;
  expect(fabric.suspects()).toEqual([]);
  files[1]!.modifiedAt = '2030-01-01T11:50:00Z';
  expect(fabric.suspects()).toMatchObject([{ node: 'web2', component: '/etc/nginx/nginx.conf' }]);
});

test('a missing resolver is a suspect only on the host that looks up the name', () => {
  const fabric = new Fabric();
  fabric.node('web3').listeners!.push({ protocol: 'udp', address: '*', port: 53, process: 'named' });
  for (const [name, ...nameservers] of [['web1', '10.1.3.10'], ['web2'], ['web3', '10.1.3.10']])
    fabric.node(name!).resolver = { nameservers, search: [], options: [] };
  expect(fabric.suspects('Requests from web1 to http://web2.example.test/ fail')).toEqual([]);
  expect(fabric.suspects('Requests from web2 to http://web1.example.test/ fail')).toMatchObject([
    { node: 'web2', kind: 'dns' },
  ]);
});

test('a change on the path ranks above the same change elsewhere', () => {
  const fabric = new Fabric();
  for (const node of ['web3', 'web2'])
    fabric.changed(node, 'files', '/etc/nginx/nginx.conf', 'content', 'a', 'b');
  expect(fabric.suspects().map(({ node }) => node)).toEqual(['web2', 'web3']);
});
