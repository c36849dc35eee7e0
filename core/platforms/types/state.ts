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

/**
 * How a reader asks its node. Commands that are asked for at the same moment share one round trip where the
 * platform allows that. Each gives undefined if the node refuses it or lacks the program.
 */
export interface NodeAccess {
  run(command: string): Promise<string | undefined>;
  /** Uses sudo where the login is not root and may run everything with it. */
  runAsRoot(command: string): Promise<string | undefined>;
  /** What was last read, and how many minutes ago, for a reader that asks only for what has changed since. */
  previous<Part extends PartName>(part: Part): { value: NodeState[Part]; minutes: number } | undefined;
}

/** A reader gives undefined if it did not see its part, and throws if it did not understand the output. */
export type StateReaders = { [Part in PartName]?: (node: NodeAccess) => Promise<NodeState[Part]> };
