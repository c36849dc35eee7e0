import type { NextHop, RouteState, Snapshot } from '../../snapshots';
import { addressesIn, contains, hostOf, lengthOf } from '../addresses';
import type { Network, Port } from '../network';
import { describeVerdict, type Packet, type Verdict, verdictsAt } from './filter';
import { describeRoute, type Lookup, lookUp } from './route';

const MAX_HOPS = 500;

export type Addressed = Packet & { destination: string };

/** Why a packet goes no further, or why it cannot be followed. */
export type Stop =
  | 'unknown'
  | 'filter'
  | 'forwarding'
  | 'reverse-path'
  | 'no-route'
  | 'discard'
  | 'link'
  | 'next-hop'
  | 'arp'
  | 'loop';

/** What one node does with the packet on one branch. A node with equal-cost routes has a hop for each. */
export interface Hop extends Lookup {
  node: Snapshot;
  /** The first hop is 1. */
  distance: number;
  in?: Port;
  out?: Port;
  via?: string;
  next?: Port;
  /** As it leaves, after any translation. */
  packet: Addressed;
  verdicts: Verdict[];
  arrived?: true;
  stop?: { why: Stop; text: string };
}

/** The translated source addresses that a reply must be sent on from, by the node that translated them. */
export type Translations = Map<Snapshot, { outside: string; inside: string }>;

function stopped(hop: Hop, why: Stop, text: string): Hop {
  return { ...hop, stop: { why, text } };
}

/** Applies the chains at these hooks. */
function filtered(hop: Hop, hooks: string[]): Hop {
  const packet = { ...hop.packet, inInterface: hop.in?.name ?? '', outInterface: hop.out?.name ?? '' };
  const verdicts = verdictsAt(hop.node, hooks, packet);
  const next = { ...hop, packet: { ...hop.packet }, verdicts: [...hop.verdicts, ...verdicts] };
  for (const verdict of verdicts.filter(({ certain }) => certain)) {
    const target = verdict.rule?.target ?? '';
    const [address] = addressesIn(target);
    const own = (port?: Port): string | undefined => port?.addresses.map(hostOf)[0];
    if (verdict.action === 'drop')
      return stopped(next, 'filter', `It is dropped by ${describeVerdict(verdict)}`);
    if (verdict.action === 'snat') next.packet.source = address ?? own(hop.out) ?? packet.source;
    if (verdict.action === 'dnat') {
      next.packet.destination = address ?? own(hop.in) ?? packet.destination;
      next.packet.destinationPort = /^(?:[\d.]*:|.*\]:)?(\d+)$/.exec(target)?.[1] ?? packet.destinationPort;
    }
  }
  return next;
}

/** The setting that turns forwarding off, if one does. */
export function forwardingOff(
  { sysctls = {}, configuration = '' }: Snapshot,
  port: string,
  v6 = false,
): string | undefined {
  const names = v6
    ? ['net.ipv6.conf.all.forwarding']
    : [`net.ipv4.conf.${port}.forwarding`, 'net.ipv4.ip_forward'];
  const deciding = names.find((name) => name in sysctls);
  if (deciding)
    return sysctls[deciding] === '0' ? names.findLast((name) => sysctls[name] === '0') : undefined;
  return v6 ? undefined : /^no ip (?:forwarding|routing)$/m.exec(configuration)?.[0];
}

function failsReversePath({ node, in: port, packet: { source } }: Hop): boolean {
  const modes = ['all', port?.name].map((name) =>
    Number(node.sysctls?.[`net.ipv4.conf.${name}.rp_filter`] ?? 0),
  );
  if (!port || !source || source.includes(':') || Math.max(...modes) !== 1 || node.routes?.partial)
    return false;
  const back = lookUp(node, source, undefined, port).route;
  return back !== undefined && !back.nextHops.some((hop) => hop.interface === port.name);
}

function leave(network: Network, start: Hop, nextHop: NextHop): Hop {
  const { node, packet } = start;
  const via = nextHop.address ?? packet.destination;
  const out = network.port(node, nextHop.interface) ?? network.portTowards(node, via);
  const own = out?.addresses.find((address) => address.includes(':') === packet.destination.includes(':'));
  const source = packet.source ?? (own ? hostOf(own) : network.addressOf(node));
  const hooks = [start.in ? 'forward' : 'output', 'postrouting'];
  const hop = filtered({ ...start, out, via, packet: { ...packet, source } }, hooks);
  if (hop.stop) return hop;
  if (out && out.state !== 'up') return stopped(hop, 'link', `${out.name} is ${out.state}`);

  const peers = out ? network.peersOf(out) : [];
  const owners = network.owners(via).filter((port) => port.node !== node);
  const isUnnumbered =
    peers.length === 1 && ['fe80::/10', '169.254.0.0/16'].some((range) => contains(range, via));
  const next = isUnnumbered
    ? peers[0]
    : (owners.find((port) => peers.includes(port)) ??
      (out && peers.length === 0 && owners.length > 1 ? undefined : owners[0]));
  const entry = node.arp?.find(({ address }) => address === via);
  if (!next) {
    return entry?.state === 'failed'
      ? stopped(hop, 'next-hop', `${via} does not answer ARP`)
      : stopped(hop, 'unknown', `${via} is not on a node with a snapshot`);
  }
  if (next.state !== 'up')
    return stopped({ ...hop, next }, 'link', `${next.node.node} ${next.name} is ${next.state}`);
  if (entry?.state === 'permanent' && !isUnnumbered && next.mac && entry.mac !== next.mac)
    return stopped(
      { ...hop, next },
      'arp',
      `A static ARP entry gives ${via} as ${entry.mac}, but it has ${next.mac}`,
    );
  return { ...hop, next };
}

function isDoubtful(node: Snapshot, route: RouteState | undefined): boolean {
  return node.routes?.partial === true && lengthOf(route?.prefix ?? '') === 0;
}

function visit(network: Network, arriving: Hop, translations: Translations): Hop[] {
  const { node, in: port } = arriving;
  const undone = translations.get(node);
  const start = port ? filtered(arriving, ['ingress', 'prerouting']) : arriving;
  if (start.stop) return [start];
  if (undone?.outside === start.packet.destination)
    start.packet = { ...start.packet, destination: undone.inside };
  const { destination, source } = start.packet;
  if (failsReversePath(start))
    return [
      stopped(
        start,
        'reverse-path',
        `rp_filter is strict, and the route to ${source} does not use ${port?.name}`,
      ),
    ];
  if (network.owns(node, destination)) {
    const hop = port ? filtered(start, ['input']) : start;
    return [hop.stop ? hop : { ...hop, arrived: true }];
  }
  const off = port && forwardingOff(node, port.name, destination.includes(':'));
  if (off) return [stopped(start, 'forwarding', `Forwarding is off (${off})`)];
  if (!node.routes) return [stopped(start, 'unknown', 'Its routes were not read')];

  const hop = { ...start, ...lookUp(node, destination, source ?? network.addressOf(node), port) };
  const { route, rule } = hop;
  if (!route && rule) return [stopped(hop, 'discard', `The routing rule "${rule.text}" discards it`)];
  if (isDoubtful(node, route)) return [stopped(hop, 'unknown', 'Only a part of its route table was read')];
  if (!route) return [stopped(hop, 'no-route', `There is no route to ${destination}`)];
  if (route.type !== 'unicast')
    return [stopped(hop, 'discard', `The route ${describeRoute(route)} discards it`)];
  return (route.nextHops.length > 0 ? route.nextHops : [{}]).map((nextHop) => leave(network, hop, nextHop));
}

/** Follows a packet through the snapshots, along every equal-cost branch. It sends nothing. */
export function trace(
  network: Network,
  from: Snapshot,
  packet: Addressed,
  translations: Translations = new Map(),
): Hop[] {
  const hops: Hop[] = [];
  const seen = new Set<string>();
  const follow = (arriving: Hop, before: Snapshot[]): void => {
    for (const hop of visit(network, arriving, translations)) {
      const next = hop.stop ? undefined : hop.next;
      if (next && before.includes(next.node) && !network.owns(next.node, hop.packet.destination)) {
        hops.push(stopped(hop, 'loop', `The route leads back to ${next.node.node}`));
      } else if (next && hops.length >= MAX_HOPS) {
        hops.push(stopped(hop, 'unknown', `The path has more than ${MAX_HOPS} hops`));
      } else {
        hops.push(hop);
        const key = JSON.stringify([next?.node.nodeId, next?.name, hop.packet]);
        if (!next || seen.has(key)) continue;
        seen.add(key);
        follow({ node: next.node, in: next, distance: hop.distance + 1, packet: hop.packet, verdicts: [] }, [
          ...before,
          hop.node,
        ]);
      }
    }
  };
  follow({ node: from, distance: 1, packet, verdicts: [] }, []);
  return hops.sort((one, other) => one.distance - other.distance);
}
