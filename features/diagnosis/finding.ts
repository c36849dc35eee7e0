import type { CauseKind } from '../../engine/loop/causes';
import type { Snapshot } from '../snapshots';
import type { Port } from './network';
import type { Hop } from './path/trace';

/** What one check noticed. Ranking turns findings into suspects. */
export interface Finding {
  node: Snapshot;
  component: string;
  kind: CauseKind;
  /** One plain sentence, with the line or the values that prove it. */
  summary: string;
  /** From 0 to 100, before the symptom and other findings are considered. */
  weight: number;
  /** What it concerns. Findings that share a topic may explain each other. */
  topics: string[];
  /**
   * A finding with no role is a fault. An effect is folded into whatever explains it. An oddity may be intended,
   * so it counts only if an effect or the symptom supports it. A change is a setting that changed.
   */
  role?: 'effect' | 'oddity' | 'change';
}

export const topic = {
  port: ({ nodeId }: Snapshot, name: string) => `port ${nodeId} ${name}`,
  address: (address: string) => `address ${address}`,
  /** The node's sessions of that protocol. */
  protocol: ({ nodeId }: Snapshot, name: 'bgp' | 'ospf') => `${name} ${nodeId}`,
  /** Which routes the node announces, accepts and prefers. */
  routing: ({ nodeId }: Snapshot) => `routing ${nodeId}`,
  /** The programs that run on the node. */
  services: ({ nodeId }: Snapshot) => `services ${nodeId}`,
  dhcp: 'dhcp',
};

export function portTopics(...ports: (Port | undefined)[]): string[] {
  return ports.flatMap((port) => (port ? topic.port(port.node, port.name) : []));
}

export function topicsOn(hop: Hop): string[] {
  return portTopics(hop.in, hop.out, hop.next);
}

/** The fields of a finding about an interface. `others` are the interfaces that it also affects. */
export function atPort(port: Port, ...others: Port[]): Pick<Finding, 'node' | 'component' | 'topics'> {
  return { node: port.node, component: port.name, topics: portTopics(port, ...others) };
}
