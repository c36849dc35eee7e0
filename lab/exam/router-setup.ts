import { writeFiles } from '../real';
import { first, LAN, type Router, type Topology, withRole } from './topology';

/** Timers are short, so that the network settles in seconds. */
export function frrConfiguration(router: Router): string {
  const { name, routerId, lan, links } = router;
  return [
    `hostname ${name}`,
    'log file /var/log/frr/frr.log informational',
    `interface lo\n ip address ${routerId}/32`,
    ...links.flatMap((port) => [
      `interface ${port.name}`,
      ` description to ${port.peer.node.name} ${port.peer.name}`,
      ` ip address ${port.address}/30`,
      ...(port.protocol === 'ospf' ? OSPF_LINK : []),
    ]),
    ...(lan ? [`interface ${LAN}`, ` ip address ${lan}.1/24`] : []),
    ...(router.role === 'office' ? [' ip ospf area 0', ' ip ospf passive'] : []),
    'exit',
    ...(POLICIES[router.role] ?? []),
    ...(router.as ? bgp(router) : []),
    ...(runsOspf(router) ? ospf(router) : []),
  ].join('\n');
}

export function frrDaemons(router: Router): string[] {
  return ['staticd', ...(router.as ? ['bgpd'] : []), ...(runsOspf(router) ? ['ospfd'] : [])];
}

function runsOspf({ links }: Router): boolean {
  return links.some(({ protocol }) => protocol === 'ospf');
}

const OSPF_LINK = [
  ' ip ospf area 0',
  ' ip ospf network point-to-point',
  ' ip ospf hello-interval 1',
  ' ip ospf dead-interval 6',
];

const INTERNAL = [
  'ip prefix-list INTERNAL seq 10 permit 10.0.0.0/8 le 24',
  'ip prefix-list INTERNAL seq 20 permit 0.0.0.0/0',
  'route-map FABRIC-IN permit 10\n match ip address prefix-list INTERNAL\nexit',
];

const POLICIES: Partial<Record<Router['role'], string[]>> = {
  spine: INTERNAL,
  leaf: INTERNAL,
  core: [
    ...INTERNAL,
    'ip prefix-list OFFICES seq 10 permit 10.2.0.0/16 le 24',
    'route-map FROM-OSPF permit 10\n match ip address prefix-list OFFICES\nexit',
  ],
  edge: [...INTERNAL, 'ip route 0.0.0.0/0 203.0.113.10'],
};

function bgp({ role, as, routerId, lan, links }: Router): string[] {
  const peers = links.filter(({ protocol }) => protocol === 'bgp').map(({ peer }) => peer);
  const announced: Partial<Record<Router['role'], string>> = {
    leaf: `network ${lan}.0/24`,
    core: 'redistribute ospf route-map FROM-OSPF',
    edge: 'network 0.0.0.0/0',
  };
  return [
    'bgp route-map delay-timer 1',
    `router bgp ${as}`,
    ` bgp router-id ${routerId}`,
    ' bgp log-neighbor-changes',
    ' no bgp ebgp-requires-policy',
    ' timers bgp 3 9',
    ...peers.flatMap(({ address, node }) =>
      [`remote-as ${node.as}`, `description ${node.name}`, 'timers connect 1'].map(
        (setting) => ` neighbor ${address} ${setting}`,
      ),
    ),
    ' address-family ipv4 unicast',
    `  ${announced[role] ?? ''}`,
    ...peers.map(({ address }) => `  neighbor ${address} route-map FABRIC-IN in`),
    ' exit-address-family',
    'exit',
  ];
}

function ospf({ role, routerId }: Router): string[] {
  return [
    'router ospf',
    ` ospf router-id ${routerId}`,
    ' log-adjacency-changes',
    ' timers throttle lsa all 100',
    ' timers lsa min-arrival 0',
    ...(role === 'core' ? [' default-information originate always'] : []),
    'exit',
  ];
}

const FILTER = `table inet filter {
  chain input {
    type filter hook input priority filter; policy accept;
    tcp dport 23 counter drop
  }
  chain forward {
    type filter hook forward priority filter; policy accept;
    tcp dport { 23, 445 } counter drop
  }
}`;

/** The edge hides the inside behind its own address, and publishes the first web server there. */
function natRules({ hosts }: Topology): string {
  return `table ip nat {
  chain prerouting {
    type nat hook prerouting priority dstnat; policy accept;
    iifname "${LAN}" tcp dport { 80, 443 } counter dnat to ${first(withRole(hosts, 'web')).address}
  }
  chain postrouting {
    type nat hook postrouting priority srcnat; policy accept;
    oifname "${LAN}" ip saddr 10.0.0.0/8 counter masquerade
  }
}`;
}

/** Sets up the Linux side of a router. */
export function routerScript(router: Router, topology: Topology): string {
  const rules = [FILTER, ...(router.role === 'edge' ? [natRules(topology)] : [])].join('\n');
  const mac = `02:00:00:01:00:${Number(router.routerId.split('.')[3]).toString(16).padStart(2, '0')}`;
  return `${writeFiles({ '/etc/nftables.conf': rules })}
    nft -f /etc/nftables.conf
    sysctl -qw net.ipv4.ip_forward=1 net.ipv4.fib_multipath_hash_policy=1
    ${router.lan ? `ip link add ${LAN} address ${mac} up type bridge mcast_snooping 0` : ''}`;
}
