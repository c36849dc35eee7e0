import type { Snapshot } from '../../snapshots';
import { hostOf } from '../addresses';
import type { Network } from '../network';
import { type Hop, type Translations, trace } from './trace';

/** Traffic from a node to an address. Without a port it is a ping. */
export interface Flow {
  from: Snapshot;
  to: string;
  source?: string;
  /** The node that should answer, if the address is that of something in front of it. */
  meant?: Snapshot;
  port?: number;
  protocol?: 'tcp' | 'udp';
}

export interface TracedFlow extends Flow {
  forward: Hop[];
  /** Empty if the destination is not on a node with a snapshot. */
  back: Hop[];
}

export const OUTCOMES = ['reaches', 'blocked', 'partly blocked', 'unknown'] as const;

const UDP_PORTS = [53, 67, 69, 123, 161, 162, 514];
/** A typical source port of a client. */
const CLIENT_PORT = '50000';

export function protocolOf({ port, protocol }: Flow): string {
  if (port === undefined) return 'icmp';
  return protocol ?? (UDP_PORTS.includes(port) ? 'udp' : 'tcp');
}

function translationsOn(forward: Hop[]): Translations {
  const inside = forward[0]?.packet.source;
  const translating = forward.filter(({ verdicts }) => verdicts.some(({ action }) => action === 'snat'));
  return new Map(
    translating.flatMap(({ node, packet }) =>
      inside && packet.source ? [[node, { outside: packet.source, inside }]] : [],
    ),
  );
}

/** Follows a request, and the reply to it. */
export function traceFlow(network: Network, flow: Flow): TracedFlow {
  const { from, to, source, port } = flow;
  const forward = trace(network, from, {
    source,
    destination: hostOf(to),
    protocol: protocolOf(flow),
    sourcePort: port === undefined ? '0' : CLIENT_PORT,
    destinationPort: String(port ?? 0),
    state: 'new',
  });
  const arrival = forward.find(({ arrived }) => arrived);
  const { packet } = arrival ?? forward.at(-1) ?? {};
  const target = arrival?.node ?? network.owners(to)[0]?.node;
  const client = packet?.source ?? network.addressOf(from);
  if (!packet || !target || !client || target === from) return { ...flow, forward, back: [] };
  const reply = {
    ...packet,
    source: packet.destination,
    destination: client,
    sourcePort: packet.destinationPort,
    destinationPort: packet.sourcePort,
    state: 'established',
  };
  return { ...flow, forward, back: trace(network, target, reply, translationsOn(forward)) };
}

export function mayDrop({ verdicts }: Hop): boolean {
  return verdicts.some(({ action, certain }) => action === 'drop' && !certain);
}

export function outcomeOf(hops: Hop[]): (typeof OUTCOMES)[number] {
  const arrives = hops.some(({ arrived }) => arrived);
  const isUnknown = hops.length === 0 || hops.some(({ stop }) => stop?.why === 'unknown');
  if (hops.some(({ stop }) => stop && stop.why !== 'unknown'))
    return arrives || isUnknown ? 'partly blocked' : 'blocked';
  return isUnknown || hops.some(mayDrop) ? 'unknown' : 'reaches';
}

/** Such as `h1 > leaf1 > spine1|spine2 > leaf2: blocked. leaf2: There is no route to 10.0.9.1.` */
export function describeHops(hops: Hop[]): string {
  const distances = [...new Set(hops.map(({ distance }) => distance))];
  const names = distances.map((distance) =>
    [...new Set(hops.filter((hop) => hop.distance === distance).map(({ node }) => node.node))].join('|'),
  );
  const stop = hops.find((hop) => hop.stop);
  const doubt = hops.find(mayDrop);
  const why = stop
    ? ` ${stop.node.node}: ${stop.stop?.text}.`
    : doubt && ` ${doubt.node.node}: A filter rule may drop it.`;
  return `${names.join(' > ')}: ${outcomeOf(hops)}.${why ?? ''}`;
}
