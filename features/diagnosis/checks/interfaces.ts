import { atPort, type Finding } from '../finding';
import { isLoopback, isRouter, type Network, nameOf, type Port } from '../network';
import { type Evidence, weightOfEnd } from './check';

/** The other end of a link. On a shared subnet there is none. */
export function farEnd(network: Network, port: Port): Port | undefined {
  const [far, another] = network.peersOf(port);
  return another ? undefined : far;
}

function linkState(network: Network, port: Port): Finding {
  const far = farEnd(network, port);
  const isUsed = network.peersOf(port).length > 0;
  const bridge = network.port(port.node, port.master ?? port.parent);
  const lower = bridge ? [bridge, ...network.peersOf(bridge).filter(({ state }) => state !== 'up')] : [];
  const where = { ...atPort(port, ...(far ? [far] : []), ...lower), kind: 'link-down' } as const;
  const facing = far ? `, which faces ${nameOf(far)},` : '';
  if (port.state === 'disabled') {
    const isMissed = network.peersOf(port).some(({ state }) => state !== 'disabled');
    const isLoopbackInUse = isLoopback(port) && isRouter(port.node) && port.addresses.length > 0;
    const summary = `${port.name}${facing} is administratively down.`;
    return isMissed || isLoopbackInUse
      ? { ...where, summary, weight: 78 }
      : { ...where, summary, weight: port.master || port.addresses.length > 0 ? 62 : 30, role: 'oddity' };
  }
  const summary = `${port.name}${facing} has no link.`;
  if (far?.state === 'disabled') return { ...where, summary, weight: 50, role: 'effect' };
  return isUsed ? { ...where, summary, weight: 64 } : { ...where, summary, weight: 45, role: 'oddity' };
}

export function* checkLinkStates({ network }: Evidence): Iterable<Finding> {
  for (const port of network.ports) if (port.state !== 'up') yield linkState(network, port);
}

export function* checkMtus({ network }: Evidence): Iterable<Finding> {
  const linked = network.ports.filter(
    (port) => port.mtu && (port.master || network.peersOf(port).length > 0),
  );
  const everywhere = linked.map(({ mtu }) => mtu);
  for (const port of linked) {
    const peers = network.peersOf(port).filter(({ mtu }) => mtu);
    const differing = peers.filter(({ mtu }) => mtu !== port.mtu);
    const [far] = differing;
    if (far && differing.length * 2 > peers.length) {
      const summary = `${port.name} has MTU ${port.mtu}, but ${nameOf(far)} has ${far.mtu}.`;
      yield { ...atPort(port, far), kind: 'mtu', summary, ...weightOfEnd(port.mtu, far.mtu, everywhere) };
    } else if (Number(port.mtu) < 1500) {
      const summary = `${port.name} has an MTU of only ${port.mtu}.`;
      yield { ...atPort(port), kind: 'mtu', summary, weight: 60, role: 'oddity' };
    }
  }
}

const HARMFUL_QDISC = /\b(?:loss|corrupt|duplicate|reorder)\b/;
const LIMITING_QDISC = /\b(?:delay|rate|maxrate|bandwidth) \d|\blimit \d(?:p|\b)/;

export function* checkLinkQuality({ network }: Evidence): Iterable<Finding> {
  const kind = 'link-quality';
  for (const port of network.ports.filter(({ state }) => state === 'up')) {
    const far = farEnd(network, port);
    const bridge = network.port(port.node, port.master);
    const where = { ...atPort(port, ...[far, bridge].flatMap((one) => one ?? [])), kind } as const;
    for (const qdisc of port.node.qdiscs?.filter((one) => one.interface === port.name) ?? []) {
      const summary = `${port.name} has the queueing discipline "${qdisc.kind} ${qdisc.options}".`;
      if (HARMFUL_QDISC.test(qdisc.options)) yield { ...where, summary, weight: 75 };
      else if (LIMITING_QDISC.test(qdisc.options) || qdisc.kind === 'blackhole')
        yield { ...where, summary, weight: 62, role: 'oddity' };
    }
    const { inErrors = 0, outErrors = 0, linkChanges = 0 } = port.countersRise ?? {};
    if (inErrors + outErrors >= 10) {
      const summary = `${port.name} has had ${inErrors + outErrors} errors since the snapshot before.`;
      yield { ...where, summary, weight: 55, role: 'oddity' };
    }
    if (linkChanges >= 4) {
      const summary = `The link of ${port.name} has gone up or down ${linkChanges} times since the snapshot before.`;
      yield { ...where, kind: 'link-down', summary, weight: 55 };
    }
    if (port.duplex === 'half' && far?.duplex === 'full')
      yield {
        ...where,
        summary: `${port.name} is half duplex, but ${nameOf(far)} is full duplex.`,
        weight: 70,
      };
  }
}

export function* checkVlans({ network }: Evidence): Iterable<Finding> {
  const kind = 'addressing';
  for (const port of network.ports) {
    const far = farEnd(network, port);
    const [own, other] = [port, far].map((end) => end?.vlan ?? end?.bridgePort?.untagged);
    if (far && own && other && own !== other) {
      const summary = `${port.name} is in VLAN ${own}, but ${nameOf(far)} is in VLAN ${other}.`;
      yield { ...atPort(port, far), kind, summary, weight: 65 };
    }
    const bridge = network.port(port.node, port.master);
    if (!bridge || !port.bridgePort || port.state !== 'up') continue;
    const { state, untagged } = port.bridgePort;
    const siblings = network
      .portsOf(port.node)
      .filter((one) => one !== port && (one === bridge || one.master === port.master));
    if (state === 'disabled') {
      const summary = `${port.name} is up, but its port on ${bridge.name} is disabled.`;
      yield { ...atPort(port, bridge), kind: 'link-down', summary, weight: 65 };
    }
    if (
      untagged &&
      untagged !== 1 &&
      !siblings.some((one) => one.vlan === untagged || one.bridgePort?.vlans?.includes(untagged))
    ) {
      const summary = `${port.name} is the only port of ${bridge.name} in VLAN ${untagged}.`;
      yield { ...atPort(port, bridge), kind, summary, weight: 62, role: 'oddity' };
    }
  }
}
