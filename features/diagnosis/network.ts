import { portKey } from '../../core/common/network-names';
import type { BgpPeer, InterfaceState, Snapshot } from '../snapshots';
import { contains, hostOf, isRoutable, lengthOf, subnetOf } from './addresses';

/** An interface, with the node that has it. */
export interface Port extends InterfaceState {
  node: Snapshot;
}

export function isLoopback({ kind, name }: InterfaceState): boolean {
  return kind === 'loopback' || kind === 'dummy' || /^lo(?:opback)?[\d.]*$/i.test(name);
}

export function isRouter({ bgp, ospfInterfaces, configuration }: Snapshot): boolean {
  return Boolean(bgp?.length || ospfInterfaces?.length || /^router /m.test(configuration ?? ''));
}

export function nameOf({ node, name }: Port): string {
  return `${node.node} ${name}`;
}

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}])?/gu) ?? [];
}

export function groupBy<Item, Key>(items: Item[], keysOf: (item: Item) => Key[]): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
  }
  return groups;
}

/** The value that occurs more often than any other. */
export function commonest<Value>(values: Value[]): Value | undefined {
  const [first, second] = [...groupBy(values, (value) => [value]).values()].sort(
    (one, other) => other.length - one.length,
  );
  return first?.length === second?.length ? undefined : first?.[0];
}

/** Snapshots, and how their nodes are joined. It needs no LLDP. */
export class Network {
  readonly ports: Port[];
  private readonly byNode: Map<Snapshot, Port[]>;
  private readonly byAddress: Map<string, Port[]>;
  private readonly byName: Map<string, Snapshot[]>;
  private readonly links = new Map<Port, Set<Port>>();

  constructor(readonly nodes: Snapshot[]) {
    this.ports = nodes.flatMap((node) => (node.interfaces ?? []).map((port) => ({ ...port, node })));
    this.byNode = groupBy(this.ports, ({ node }) => [node]);
    this.byAddress = groupBy(this.ports, ({ addresses }) => addresses.filter(isRoutable).map(hostOf));
    this.byName = groupBy(nodes, ({ node, system }) => wordsIn(`${node} ${system?.hostname ?? ''}`));
    this.linkBySubnet();
    this.linkByArp();
    this.linkByName();
  }

  portsOf(node: Snapshot): Port[] {
    return this.byNode.get(node) ?? [];
  }

  port(node: Snapshot, name: string | undefined): Port | undefined {
    const ports = this.portsOf(node);
    if (name === undefined) return undefined;
    return (
      ports.find((port) => port.name === name) ?? ports.find((port) => portKey(port.name) === portKey(name))
    );
  }

  /** The interface on whose subnet the address is. */
  portTowards(node: Snapshot, address: string): Port | undefined {
    return this.portsOf(node).find(({ addresses }) => addresses.some((own) => contains(own, address)));
  }

  owners(address: string): Port[] {
    return this.byAddress.get(hostOf(address)) ?? [];
  }

  owns(node: Snapshot, address: string): boolean {
    return this.owners(address).some((port) => port.node === node);
  }

  /** The one node with this name, or with the first label of this domain name. */
  named(name: string): Snapshot | undefined {
    const lower = name.toLowerCase();
    const nodes = this.byName.get(lower) ?? this.byName.get(lower.split('.')[0] ?? '');
    return nodes?.length === 1 ? nodes[0] : undefined;
  }

  /** The interfaces of other nodes on the same link or subnet. */
  peersOf(port: Port): Port[] {
    return [...(this.links.get(port) ?? [])];
  }

  neighboursOf(node: Snapshot): Snapshot[] {
    return [...new Set(this.portsOf(node).flatMap((port) => this.peersOf(port).map((peer) => peer.node)))];
  }

  /** The interface at the other end of a BGP session. */
  farEndOf(node: Snapshot, { peer }: BgpPeer): Port | undefined {
    const unnumbered = this.port(node, peer);
    return (unnumbered ? this.peersOf(unnumbered) : this.owners(peer)).find((port) => port.node !== node);
  }

  /** The address at which others reach the node: a router's loopback, or the address that a host sends from. */
  addressOf(node: Snapshot): string | undefined {
    const gateway = node.routes?.routes.find(({ prefix, table }) => !table && lengthOf(prefix) === 0);
    const preferred = (port: Port): boolean =>
      isRouter(node) ? isLoopback(port) : port.name === gateway?.nextHops[0]?.interface;
    const ports = this.portsOf(node);
    const linked = ports.filter((port) => this.links.has(port));
    const addresses = [...ports.filter(preferred), ...linked, ...ports].flatMap((port) => port.addresses);
    const address = addresses.find(isRoutable);
    return address && hostOf(address);
  }

  private link(one: Port, other: Port): void {
    if (one.node === other.node) return;
    this.links.set(one, (this.links.get(one) ?? new Set()).add(other));
    this.links.set(other, (this.links.get(other) ?? new Set()).add(one));
  }

  /** One end's mask is enough, because the other's may be the fault. */
  private linkBySubnet(): void {
    const ends = this.ports
      .filter((port) => !isLoopback(port))
      .flatMap((port) => port.addresses.filter(isRoutable).map((address) => ({ port, address })));
    const bySubnet = groupBy(ends, ({ address }) => [subnetOf(address)]);
    const alone = [...bySubnet.values()].filter((members) => members.length === 1).flat();
    for (const members of bySubnet.values()) {
      for (const one of members) {
        // Many hosts have the same address on a bridge of their own, such as docker0.
        for (const other of members) if (one.address !== other.address) this.link(one.port, other.port);
      }
    }
    for (const one of alone) {
      const holding = ends.filter(
        ({ port, address }) => port.node !== one.port.node && contains(address, hostOf(one.address)),
      );
      for (const other of holding) {
        const isOnlyChoice = bySubnet.get(subnetOf(other.address))?.length === 1;
        if (isOnlyChoice || lengthOf(other.address) >= 22 || lengthOf(other.address) > lengthOf(one.address))
          this.link(one.port, other.port);
      }
    }
  }

  private linkByArp(): void {
    const byMac = groupBy(this.ports, ({ mac, master }) => (mac && !master ? [mac] : []));
    for (const node of this.nodes) {
      for (const { interface: name, mac = '', state } of node.arp ?? []) {
        const [near, [far, rival] = []] = [this.port(node, name), byMac.get(mac)];
        if (near && far && !rival && state === 'learned') this.link(near, far);
      }
    }
  }

  /** Two interfaces that each name the other's node are a link, and so is what LLDP reports. */
  private linkByName(): void {
    const claims = new Map(this.ports.map((port) => [port, this.nodesNamedBy(port)]));
    for (const [port, nodes] of claims) {
      const reported = port.node.lldp?.find(({ localPort }) => this.port(port.node, localPort) === port);
      for (const node of nodes) {
        const back = this.portsOf(node).filter((far) => claims.get(far)?.includes(port.node));
        const far = this.port(node, reported?.port) ?? (back.length === 1 ? back[0] : undefined);
        if (far) this.link(port, far);
      }
    }
  }

  private nodesNamedBy({ node, name, description }: Port): Snapshot[] {
    const names = [
      ...wordsIn(description ?? ''),
      ...(node.lldp ?? []).map((one) => portKey(one.localPort ?? '') === portKey(name) && one.name),
      ...(node.bgp ?? []).map((one) => one.peer === name && one.hostname),
    ];
    return names.flatMap((one) => (one && this.named(one)) || []);
  }
}
