import { writeFile } from 'node:fs/promises';
import { RealLab, type RealNode } from '../../lab/real';
import { startSshd } from '../../lab/sshd';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const BGP_PASSWORD = 'tundra-Ledger-82';
const nocturne = useNocturne();
const lab = new RealLab();
/** `shell` has a Linux shell, and `cli` offers only vtysh. */
const nodes = {} as Record<'shell' | 'cli' | 'web', RealNode>;

const configuration = (own: number, peer: number) => `
interface eth0
 ip ospf area 0
 ip ospf network point-to-point
 ip ospf hello-interval 1
router ospf
router bgp 6450${own}
 no bgp ebgp-requires-policy
 neighbor 198.51.100.${peer} remote-as 6450${peer}
 neighbor 198.51.100.${peer} password ${BGP_PASSWORD}
 neighbor 198.51.100.${peer} timers connect 1`;

const add = (name: string, platform: 'frr' | 'linux', ssh: object) =>
  nocturne.admin.call('create-object', { class: 'node', name, address: '127.0.0.1', platform, ssh });

/** The changes that are seen after `work`, as `node nature summary`. */
async function changesBy(work: () => Promise<unknown>, names = Object.keys(nodes)) {
  await nocturne.admin.call('take-snapshots', { nodes: names });
  const since = new Date().toISOString();
  await work();
  const { items } = await nocturne.admin.call('what-changed', { nodes: names, since });
  return items.map(
    ({ node, nature, summary, by }) => `${node} ${nature} ${summary}${by ? ` by ${by.summary}` : ''}`,
  );
}

afterAll(() => lab.stop());
beforeAll(async () => {
  nodes.shell = await lab.addNode('shell');
  nodes.cli = await lab.addNode('cli', { forceCommand: 'exec vtysh' });
  nodes.web = await lab.addNode('web');
  await lab.connect({ node: nodes.shell, port: 'eth0' }, { node: nodes.cli, port: 'eth0' });
  for (const [index, node] of [nodes.shell, nodes.cli].entries()) {
    await node.sh(`ip address add 198.51.100.${index + 1}/29 dev eth0; ip link set eth0 up`);
    await node.startFrr(['bgpd', 'ospfd', 'staticd'], configuration(index + 1, 2 - index));
    await add(node.name, 'frr', node.ssh);
  }
  await add('web', 'linux', nodes.web.ssh);
  for (const node of [nodes.shell, nodes.cli]) {
    await eventually(async () => {
      const text = await node.vtysh('show bgp neighbors', 'show ip ospf neighbor');
      return /state = Established.*End-of-RIB received: IPv4.*Full/s.test(text);
    }, 40_000);
  }
}, 90_000);

test('two snapshots of healthy nodes are equal, and fill the inventory and the backups', async () => {
  expect(await nocturne.admin.call('take-snapshots', {})).toEqual({ complete: 3, partial: [], failed: [] });
  expect(await changesBy(async () => {})).toEqual([]);

  const { items } = await nocturne.admin.call('get-node-interfaces', { node: 'cli' });
  expect(items).toContainEqual(expect.objectContaining({ name: 'eth0', addresses: ['198.51.100.2'] }));
  // A backup that is read at the terminal equals the one that was read from the shell.
  expect((await nocturne.admin.call('start-backup', { platform: 'frr' })).changed).toEqual([]);
  const { text } = await nocturne.admin.call('get-backup-content', {
    node: 'shell',
    backupId: await backupOf('shell'),
  });
  expect(text).toContain('password [secret:');
});

const backupOf = async (node: string) =>
  (await nocturne.admin.call('get-backup-list', { node })).items[0]!.id;

test('changes to a Linux host are seen', async () => {
  await nodes.web.sh(
    'mkdir /etc/app /tmp/data; echo a > /etc/app/app.conf; mount -t tmpfs -o size=1m none /tmp/data',
  );
  const changes = await changesBy(() =>
    nodes.web.sh(`
      ip link set lo mtu 1400
      ip route add blackhole 203.0.113.0/24
      ip rule add priority 7 to 203.0.113.9 prohibit
      tc qdisc add dev lo root tbf rate 1mbit burst 32k latency 400ms
      nft 'add table inet guard; add chain inet guard in { type filter hook input priority 0; }; add rule inet guard in tcp dport 80 counter drop'
      iptables -A OUTPUT -p udp --dport 53 -j REJECT
      sysctl -qw net.ipv4.icmp_echo_ignore_all=1
      echo nameserver 192.0.2.53 > /etc/resolv.conf
      echo 192.0.2.8 db >> /etc/hosts
      echo b > /etc/app/app.conf; chmod 600 /etc/app/app.conf
      openssl req -x509 -newkey ed25519 -nodes -subj /CN=web -keyout /etc/app/tls.key -out /etc/app/tls.crt
      setsid openssl s_server -quiet -accept 127.0.0.1:8443 -key /etc/app/tls.key -cert /etc/app/tls.crt >/dev/null 2>&1 </dev/null &
      until ss -lnt | grep -q 8443; do sleep 0.1; done
      cat /dev/zero > /tmp/data/log || true`),
  );
  expect(changes).toEqual(
    expect.arrayContaining([
      'web setting interfaces lo: mtu 65536 -> 1400',
      'web setting routes 203.0.113.0/24: added route "static blackhole"',
      'web setting rules IPv4 rule 7: added rule "from all to 203.0.113.9 prohibit"',
      expect.stringContaining('qdiscs lo: added qdisc root "tbf rate 1Mbit'),
      'web setting firewall inet guard in: added "tcp dport 80 counter drop"',
      expect.stringContaining('firewall ip filter OUTPUT: added "-p udp -m udp --dport 53 -j REJECT'),
      'web setting sysctls net.ipv4.icmp_echo_ignore_all: value 0 -> 1',
      expect.stringMatching(/resolver .* nameservers .* -> 192.0.2.53$/),
      'web setting hosts db: added address "192.0.2.8"',
      expect.stringMatching(
        /files \/etc\/app\/app.conf: content 2 bytes, checksum \d+ -> 2 bytes, checksum \d+$/,
      ),
      'web setting files /etc/app/app.conf: mode 644 -> 600',
      expect.stringContaining('certificates /etc/app/tls.crt: added "subject CN=web, expires'),
      'web state listeners tcp/8443: added listener "openssl on 127.0.0.1"',
      'web state daemons openssl: added state "running"',
      'web state mounts /tmp/data: space enough -> full',
    ]),
  );
  expect(changes.filter((line) => line.includes('firewall'))).toHaveLength(2);
});

test("a model reaches an FRR node's Linux shell, and its write is named as the author", async () => {
  const commands = [
    ssh('shell', 'linux: ip -br link show eth0'),
    ssh('cli', 'linux: ip -br link'),
    ssh('shell', 'show version'),
    ssh('shell', 'linux: ip link set eth0 mtu 1450'),
    call('what-changed', { nodes: ['shell'] }),
  ];
  let results: string[] = [];
  await changesBy(async () => {
    const task = await nocturne.task(replies(...commands.map((one) => ({ calls: [one] })), finish('Done.')));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    results = resultsIn(task.requests.at(-1)!);
  });
  expect(results[0]).toMatch(/eth0@\S+ +UP/);
  expect(results[1]).toContain('offers only vtysh');
  expect(results[2]).toContain('FRRouting');
  expect(results[4]).toMatch(/mtu 1500 -> 1450.*Nocturne's write \d+, for admin/);
  expect(results[4]).not.toContain('possibly');
});

test('a router that offers only vtysh shows its configuration, routes and sessions', async () => {
  const changes = await changesBy(async () => {
    await nodes.cli.vtysh(
      'configure',
      'ip route 203.0.113.0/24 198.51.100.1',
      'router bgp',
      'neighbor 198.51.100.1 shutdown',
    );
    await eventually(
      async () => !(await nodes.shell.vtysh('show bgp neighbors')).includes('state = Established'),
    );
  });
  expect(changes).toEqual(
    expect.arrayContaining([
      'cli setting configuration [router bgp 64502]: added "neighbor 198.51.100.1 shutdown"',
      'cli setting routes 203.0.113.0/24: added route "static via 198.51.100.1 dev eth0"',
      'cli state bgp 198.51.100.1: state Established -> Shut down',
      'shell state bgp 198.51.100.2: state Established -> Down',
    ]),
  );
});

test('sudo is used where the login may run everything with it, and only there', async () => {
  const password = 'harbor-Lantern-31';
  const accounts = [
    { username: 'full', password, sudo: 'ALL=(ALL) ALL' },
    { username: 'limited', password, sudo: 'ALL=(ALL) /usr/bin/uptime' },
  ];
  const sshd = await startSshd({ accounts, prepare: 'mkdir -m 700 /etc/closed' });
  try {
    for (const { username } of accounts)
      await add(username, 'linux', { port: sshd.port, username, password });
    const changes = await changesBy(() => writeFile(`${sshd.root}/etc/closed/new`, 'x'), ['full', 'limited']);
    expect(changes.filter((line) => line.includes('/etc/'))).toEqual([
      expect.stringContaining('full setting files /etc/closed/new: added "content 1 bytes, checksum'),
    ]);
  } finally {
    await sshd.stop();
  }
});

test('once they are turned on, a new node gets its first snapshot in the background', async () => {
  await add('late', 'linux', nodes.web.ssh);
  await nocturne.withSetting('Snapshots.IntervalHours', 4, () =>
    eventually(
      async () => (await nocturne.admin.call('what-changed', { nodes: ['late'], refresh: false })).takenAt,
    ),
  );
});
