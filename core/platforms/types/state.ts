import type { Certificate, Daemon, EtcFile, HostsEntry, Listener, Mount, Resolver, Unit } from './host-state';
import type {
  BgpPeer,
  FirewallChain,
  InterfaceState,
  IpNeighbour,
  OspfInterface,
  OspfNeighbour,
  Qdisc,
  RouteTable,
  RoutingRule,
} from './network-state';
import type { Neighbour, SoftwarePackage, SystemFacts } from './readers';

/** All that a snapshot can hold of a node. A part that is missing was not seen, which is not the same as empty. */
export interface NodeState {
  system?: SystemFacts;
  /** The running configuration, redacted. */
  configuration?: string;
  interfaces?: InterfaceState[];
  qdiscs?: Qdisc[];
  routes?: RouteTable;
  rules?: RoutingRule[];
  arp?: IpNeighbour[];
  lldp?: Neighbour[];
  bgp?: BgpPeer[];
  ospfInterfaces?: OspfInterface[];
  ospfNeighbours?: OspfNeighbour[];
  firewall?: FirewallChain[];
  /** Network settings of the kernel by name, such as `net.ipv4.ip_forward`. */
  sysctls?: Record<string, string>;
  resolver?: Resolver;
  hosts?: HostsEntry[];
  listeners?: Listener[];
  units?: Unit[];
  daemons?: Daemon[];
  mounts?: Mount[];
  packages?: SoftwarePackage[];
  files?: EtcFile[];
  certificates?: Certificate[];
}

export type PartName = keyof NodeState;
