import type { CauseKind } from '../../engine/loop/causes';
import type { Flow } from './flows';
import type { Scene } from './scene';
import { type Device, LAN, type Port, type RoutedPort, type Topology } from './topology';

/** A right answer's node, and each name that its component may go by. */
export interface Place {
  node: Device;
  components: string[];
}

/** A kind of fault. Each file in `faults/` and `unseen/` exports a list of them, and is named for their family. */
export interface Fault {
  name: string;
  description: string;
  /** The kinds of cause that count as right. */
  kinds: CauseKind[];
  /** No setting changes: something only stops, fills up or expires. */
  noSetting?: true;
  /** The flows that it can break. Any, if this is left out. */
  fits?(flow: Flow, topology: Topology): boolean;
  /** Breaks the scene's flow, and returns the right answer. It returns several where they are equally right. */
  plant(scene: Scene): Promise<Place | Place[]>;
}

export function at(node: Device, ...components: string[]): Place {
  return { node, components };
}

/** A port, by its name, its address, or the node or address at its other end. */
export function atPort(port: Port | RoutedPort, ...more: string[]): Place {
  const addresses = 'address' in port ? [port.address, port.peer.address] : [];
  return at(port.node, port.name, port.peer.node.name, ...addresses, ...more);
}

export function atEitherEnd(port: Port | RoutedPort): Place[] {
  return [atPort(port), atPort(port.peer)];
}

/** The names of a router's LAN. */
export function lanNames({ lan }: { lan?: string }): string[] {
  return [LAN, `${lan}.0`];
}

export const fromOffice = ({ direction }: Flow): boolean => direction !== 'inbound';
export const toWeb = ({ direction }: Flow): boolean => direction !== 'outbound';
export const inside = ({ direction }: Flow): boolean => direction === 'inside';
/** The server's leaf has only one uplink. */
export const singleHomed = ({ server }: Flow): boolean => server.gateway.links.length === 1;
