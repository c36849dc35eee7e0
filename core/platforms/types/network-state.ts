/**
 * The network side of a node's state, in the same words for every platform. An optional field that is missing
 * was not seen. Addresses and prefixes are in CIDR notation, and `vrf` is missing for the default one.
 */

export interface InterfaceState {
  name: string;
  /** `disabled` means that it is administratively down, and `down` that it has no link. */
  state: 'up' | 'down' | 'disabled';
  description?: string;
  mac?: string;
  /** The IP MTU. */
  mtu?: number;
  /** Such as `192.0.2.1/31`. IPv6 link-local addresses are left out. */
  addresses: string[];
  vrf?: string;
  /** Such as `loopback`, `veth`, `bridge`, `vlan` or `bond`. */
  kind?: string;
  /** The bridge, bond or VRF device that it belongs to. */
  master?: string;
  /** The interface that a VLAN interface is on. */
  parent?: string;
  /** The tag of a VLAN interface. */
  vlan?: number;
  /** For a bridge port: its VLANs, the VLAN of untagged frames, and its spanning-tree state. */
  bridgePort?: { vlans?: number[]; untagged?: number; state?: string };
  speedMbps?: number;
  duplex?: string;
  /** Totals since the counters were cleared. */
  counters?: InterfaceCounters;
  /** By how much the counters rose since the snapshot before. */
  countersRise?: InterfaceCounters;
}

export type InterfaceCounters = Partial<
  Record<'inErrors' | 'outErrors' | 'inDrops' | 'outDrops' | 'linkChanges', number>
>;

/** A queueing discipline that someone set. The kernel's defaults are left out. */
export interface Qdisc {
  interface: string;
  /** Such as `netem` or `tbf`. */
  kind: string;
  parent: string;
  /** As `tc` prints them, such as `limit 1000 delay 200ms loss 30%`. */
  options: string;
  drops?: number;
}

export interface NextHop {
  /** Missing for a directly connected network. */
  address?: string;
  interface?: string;
}

/** A route that is used for forwarding. The default routes are `0.0.0.0/0` and `::/0`. */
export interface RouteState {
  prefix: string;
  type: 'unicast' | 'blackhole' | 'unreachable' | 'prohibit' | 'throw';
  /** `connected`, `static`, `bgp`, `ospf`, `dhcp`, or the platform's own word. */
  protocol: string;
  /** Every equal-cost next hop. */
  nextHops: NextHop[];
  metric?: number;
  /** A Linux routing table or a VRF. It is missing for the main table. */
  table?: string;
  mtu?: number;
}

export interface RouteTable {
  routes: RouteState[];
  /** Set when only a part of a large table was read. A prefix that is not listed may then still have a route. */
  partial?: true;
}

/** A Linux policy routing rule. */
export interface RoutingRule {
  priority: number;
  family: 4 | 6;
  from?: string;
  to?: string;
  /** `lookup`, `blackhole`, `unreachable`, `prohibit` or `goto`. */
  action: string;
  table?: string;
  /** The whole rule as `ip rule` prints it, with any further conditions. */
  text: string;
}

/** An ARP or IPv6 neighbour entry. */
export interface IpNeighbour {
  address: string;
  interface: string;
  mac?: string;
  state: 'permanent' | 'learned' | 'failed';
}

export interface BgpPeer {
  /** Its address, or the interface of an unnumbered session. */
  peer: string;
  vrf?: string;
  localAs?: number;
  /** The AS that this node expects of the peer. It is missing if any AS is accepted and none is known yet. */
  remoteAs?: number;
  /** `Established`, `Idle`, `Active`, `Connect`, `OpenSent` or `OpenConfirm`. */
  state: string;
  /** It was shut down by configuration. */
  shutdown?: boolean;
  /** Why a session that is not established went down or does not come up. */
  reason?: string;
  description?: string;
  localAddress?: string;
  hostname?: string;
  localRouterId?: string;
  remoteRouterId?: string;
  holdSeconds?: number;
  /** By address family, such as `ipv4Unicast`. */
  families?: Record<string, { received?: number; sent?: number; policyIn?: string; policyOut?: string }>;
}

export interface OspfInterface {
  name: string;
  /** In dotted form, such as `0.0.0.0`. */
  area: string;
  address?: string;
  routerId?: string;
  /** In lower case without punctuation, such as `broadcast` or `pointtopoint`. */
  networkType?: string;
  helloSeconds?: number;
  deadSeconds?: number;
  cost?: number;
  passive?: boolean;
  authentication?: string;
}

export interface OspfNeighbour {
  routerId: string;
  address?: string;
  interface: string;
  /** Without the role: `Full`, `2-Way`, `Init`, `ExStart`, `Exchange`, `Loading` or `Down`. */
  state: string;
}

/** A chain of a packet filter, with its rules in order. */
export interface FirewallChain {
  source: 'nftables' | 'iptables';
  /** `ip`, `ip6`, `inet`, `bridge`, `arp` or `netdev`. */
  family: string;
  table: string;
  name: string;
  /** `filter`, `nat` or `route`. It is set together with `hook`. */
  type?: string;
  /** `prerouting`, `input`, `forward`, `output`, `postrouting` or `ingress`. Missing if only jumps lead here. */
  hook?: string;
  priority?: number;
  /** `accept` or `drop`. */
  policy?: string;
  rules: FirewallRule[];
}

export interface FirewallRule {
  /** As the tool prints it, without counters. */
  text: string;
  /** In lower case: `accept`, `drop`, `reject`, `return`, `jump`, `goto`, `snat`, `dnat`, `masquerade` and so on. */
  action?: string;
  /** The chain of a jump, or the address of a translation. */
  target?: string;
  /** All must hold for the rule to match. */
  matches: FirewallMatch[];
  packets?: number;
  /** By how much `packets` rose since the snapshot before. */
  packetsRise?: number;
}

export interface FirewallMatch {
  /** `other` is a condition that is not understood, so it is unknown whether the rule matches. */
  field:
    | 'source'
    | 'destination'
    | 'protocol'
    | 'sourcePort'
    | 'destinationPort'
    | 'inInterface'
    | 'outInterface'
    | 'state'
    | 'other';
  /** Any one of them: addresses or prefixes, ports, ranges such as `1000-2000`, or names such as `eth*`. */
  values: string[];
  negated?: true;
}
