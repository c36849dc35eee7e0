import { Refusal } from '../../../core/common/errors';
import { allDefinitions } from '../../../core/platforms';
import type { NodeState, PartName } from '../../../core/platforms/types/state';
import { commandsBetween } from '../../../features/changes/restore/commands';
import { Network } from '../../../features/diagnosis/network';
import { readSymptom } from '../../../features/diagnosis/symptom';
import { withoutTimestamps } from '../../../features/inventory/volatile';
import { comparePart } from '../../../features/snapshots/compare';
import { differences } from '../../../features/ssh/differences';
import { withoutVolatile } from '../../../features/ssh/volatile';
import { Fabric } from '../../diagnosis/fabric';
import type { Parsers } from './support';

const FILES = 'f 644 0:0 1700000000 12 /etc/a.crt\t\nl 777 0:0 1 1 /etc/b\t/c\n123 12 /etc/a.crt\n';
const CONFIGURATION = `hostname leaf1
interface up1
 description to spine
 ip ospf cost 10
ip prefix-list own seq 5 permit 10.1.0.0/16 ge 24 le 24
route-map out permit 10
 match ip address prefix-list own
router bgp 65001
 neighbor 10.0.1.2 peer-group spines
 address-family ipv4 unicast
  network 10.1.1.0/24
  neighbor spines route-map out out
exit
`;

/** Each is the answer to every command that any platform's reader of the part sends. */
const OUTPUTS: Partial<Record<PartName, string[]>> = {
  interfaces: [
    'Gi0/1 is up, line protocol is up\n  Description: a\n  Internet address is 10.0.0.1/24\n  MTU 1500 bytes\n  3 input errors\n',
    'Physical interface: ge-0/0/0, Enabled, Physical link is Up\n  Logical interface ge-0/0/0.0\n    Flags: Up\n      Destination: 10.0.0/24, Local: 10.0.0.1\n',
    'GE0/0/1 current state : UP\nInternet Address is 10.0.0.1/24\nThe Maximum Transmit Unit is 1500\n',
    '[{"ifname":"eth0","flags":["UP","LOWER_UP"],"mtu":1500,"addr_info":[{"family":"inet","local":"10.1.1.1","prefixlen":24}]}]',
    '{"up1":{"administrativeStatus":"up","operationalStatus":"up","mtu":1500,"ipAddresses":[{"address":"10.0.1.3/31"}]}}',
  ],
  qdiscs: [
    'qdisc netem 8001: dev up1 root refcnt 2 limit 1000 loss 30% seed 1\n Sent 0 bytes (dropped 3, x)\n',
  ],
  routes: [
    'default via 10.0.1.2 dev up1 table 100 mtu lock 1300\nblackhole 10.1.2.0/24 metric 20\n10.1.3.0/24 proto bgp\n\tnexthop via 10.0.2.2 dev up2\n',
    'Total 2 4\n  10.0.0.0/25 is subnetted\nO IA  10.0.0.0 [110/2] via 10.0.1.2, 1d18h, Et1\n10.1.2.0/24, ubest/mbest: 1/0\n    *via 10.0.1.2, Et1, [110/3], 5d, ospf-10, intra\n',
    '{"10.1.2.0/24":[{"prefix":"10.1.2.0/24","protocol":"bgp","selected":true,"nexthops":[{"ip":"10.0.1.2","interfaceName":"up1","fib":true}]}]}',
  ],
  rules: [
    '0:\tfrom all lookup local\n100:\tfrom 10.1.1.0/24 to 10.1.2.0/24 lookup 7\n200:\tfrom all blackhole\n',
  ],
  arp: ['10.0.1.2 dev up1 lladdr 02:00:00:00:00:01 router REACHABLE\n10.1.1.10 dev lan FAILED\n'],
  bgp: [
    'local AS number 1.10\n10.0.1.2  4  64501  120  118  57  0  0 3w0d  12\n10.0.2.2  4  64502  0  0  1  0  0 never  Idle (Admin)\n',
    '10.0.1.2  64501  1  2  0  0  1d 2:03:04 Establ\n Local AS number : 1\n 10.0.2.2  4  64501  1  2  0 00:01:02 Established  3\n',
    '{"default":{"10.0.1.2":{"remoteAs":1,"localAs":2,"bgpState":"Idle","lastResetDueTo":"x","addressFamilyInfo":{"ipv4Unicast":{"acceptedPrefixCounter":1}}}}}',
  ],
  ospfInterfaces: [
    'up1 is up\n  Internet Address 10.0.1.3/31, Area 0\n  Router ID 1.1.1.1, Network Type BROADCAST, Cost: 1\n  Hello 10, Dead 40,\n',
    '{"default":{"interfaces":{"up1":{"area":"0.0.0.0","networkType":"POINTOPOINT","cost":1,"timerMsecs":10000}}}}',
  ],
  ospfNeighbours: [
    '1.1.1.1  1  FULL/DR  00:00:31  10.0.1.2  Gi0/1\n10.0.1.2  ge-0/0/0.0  Full  1.1.1.1\n 0.0.0.0  GE0/0/1  1.1.1.1  Full\n',
    '{"default":{"neighbors":{"1.1.1.1":[{"nbrState":"Full/DR","ifaceAddress":"10.0.1.2","ifaceName":"up1:10.0.1.3"}]}}}',
  ],
  firewall: [
    `table inet f {
\tset bad {
\t\telements = { 10.1.1.10, 10.9.0.0/24 }
\t}
\tchain forward {
\t\ttype filter hook forward priority filter - 5; policy drop;
\t\tmeta length > 1400 jump more
\t\tip saddr != @bad tcp dport { 80, 1000-2000 } counter packets 7 bytes 420 drop
\t}
\tchain more {
\t\tiifname "up*" ct state established,related log prefix "a" accept comment "b"
\t}
}
`,
    '*nat\n:PREROUTING ACCEPT [0:0]\n:WEB - [0:0]\n[3:180] -A PREROUTING ! -s 10.9.0.0/24 -i lan+ -p tcp -m multiport --dports 80,8000:8080 -m comment --comment "a -j b" -j WEB\n[0:0] -A WEB -j DNAT --to-destination 10.1.3.10:80\nCOMMIT\n',
  ],
  sysctls: ['/proc/sys/net/ipv4/ip_forward:0\n/proc/sys/net/ipv4/conf/up1/rp_filter:1\n'],
  resolver: ['nameserver 10.1.2.10 # first\nsearch a.invalid b.invalid\noptions ndots:2\n'],
  hosts: ['10.1.3.10 web2 web2.invalid # old\n::1 localhost\n'],
  listeners: [
    'tcp LISTEN 0 511 [::]:80 [::]:* users:(("nginx",pid=1,fd=6))\nudp UNCONN 0 0 127.0.0.53%lo:53 0.0.0.0:*\n',
  ],
  units: ['● nginx.service loaded failed failed A web server\n'],
  daemons: ['1 0 Ss ? root init\n20 1 Ss ? root nginx\n21 20 T ? www-data nginx\n'],
  mounts: ['/dev/sda1 /var\\040x ext4 ro,relatime 0 0\n 1000 0 100 - /var x\n'],
  files: [FILES],
  certificates: [FILES],
};

/** As in a snapshot, a reader that throws has not understood the output. */
async function readStates(part: PartName, text: string): Promise<NodeState[]> {
  const run = async () => text;
  const readings = await Promise.allSettled(
    allDefinitions().map(({ state }) => state?.[part]?.({ run, runAsRoot: run, previous: () => undefined })),
  );
  const values = readings.flatMap((reading) =>
    reading.status === 'fulfilled' && reading.value ? [JSON.stringify(reading.value)] : [],
  );
  if (values.length === 0) throw new Refusal('invalid', 'No platform understands it');
  return [...new Set(values)].map((value) => ({ [part]: JSON.parse(value) }));
}

/** What a reader returns is compared, and then given to every check, on a node that is on the path. */
function diagnose(part: PartName, state: NodeState) {
  const fabric = new Fabric();
  const node = fabric.node('leaf1');
  const changes = comparePart(part, node[part] ? node : state, state);
  for (const { component, key, before, after } of changes)
    fabric.changed('leaf1', part, component, key, before, after);
  Object.assign(node, state);
  return fabric.suspects();
}

const network = new Network(new Fabric().nodes);

export const state: Parsers = {
  ...Object.fromEntries(
    Object.entries(OUTPUTS).map(([part, samples]) => [
      `state, ${part}`,
      {
        async read(text: string) {
          for (const found of await readStates(part as PartName, text)) diagnose(part as PartName, found);
        },
        samples,
      },
    ]),
  ),
  'state, configuration': {
    read: (configuration) => diagnose('configuration', { configuration }),
    samples: [CONFIGURATION],
  },
  'backup, commands to restore it': {
    read: (text) => [
      commandsBetween(CONFIGURATION, withoutTimestamps(text)),
      commandsBetween(text, CONFIGURATION),
    ],
    samples: [`! Last configuration change at 03:00\n${CONFIGURATION}`],
  },
  symptom: {
    hard: ['a', 'runbook '].map((opener) => ({ opener })),
    read: (text) => readSymptom(network, { nodeIds: [], text }),
    samples: [
      'web1 cannot fetch http://web2.invalid:8080/a from 10.1.1.10, port 443, tcp/22 or 2001:db8::1/64. runbook_url="https://a.invalid"',
    ],
  },
  'output, ages and counters': {
    read(text) {
      const general = withoutVolatile('show ip bgp summary', text);
      return differences({ text: CONFIGURATION, general: CONFIGURATION }, { text, general });
    },
    samples: [
      'r1 uptime is 2 weeks, 3 days\nNeighbor MsgRcvd Up\n10.0.0.1 120 00:01:02 3w0d\n 12 packets input, 9 bytes, 5 minutes ago {"rx_bytes": 7}\n',
    ],
  },
};
