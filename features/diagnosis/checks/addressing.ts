import { contains, hostOf, isRoutable, lengthOf, subnetOf } from '../addresses';
import { atPort, type Finding, topic } from '../finding';
import { commonest, groupBy, isLoopback, isRouter, type Network, nameOf, type Port } from '../network';
import { type Evidence, weightOfEnd } from './check';
import { usesDhcp, withDhcpServers } from './dhcp';
import { farEnd } from './interfaces';

const kind = 'addressing';

function routable({ addresses }: Port): string[] {
  return addresses.filter(isRoutable);
}

/** Addresses that are shared on purpose are on loopbacks alone, or have one MAC address, or have no neighbours. */
export function* checkDuplicates({ network }: Evidence): Iterable<Finding> {
  for (const port of network.ports.filter(({ state }) => state === 'up')) {
    for (const address of routable(port).map(hostOf)) {
      const [rival, third] = network
        .owners(address)
        .filter(({ node, state }) => node !== port.node && state === 'up');
      if (!rival || third || (port.mac && port.mac === rival.mac && !isLoopback(port))) continue;
      const isInUse = [port, rival].some((one) => network.peersOf(one).length > 0);
      const summary = `${port.name} has ${address}, which ${nameOf(rival)} has too.`;
      const where = { ...atPort(port, rival), kind, summary } as const;
      where.topics.push(topic.address(address));
      // The one that has other addresses as well has probably been given this one by mistake.
      const weight = 68 + 6 * Math.sign(routable(port).length - routable(rival).length);
      if (isInUse) yield { ...where, weight };
      else if (isLoopback(port)) yield { ...where, weight: weight - 15, role: 'oddity' };
    }
  }
  for (const [mac, ports] of groupBy(network.ports, (port) =>
    port.mac && !isLoopback(port) ? [port.mac] : [],
  )) {
    for (const port of ports.length === 2 ? ports : []) {
      const rival = network.peersOf(port).find((peer) => peer.mac === mac);
      if (rival)
        yield {
          ...atPort(port, rival),
          kind,
          summary: `${port.name} has the MAC address ${mac}, which ${nameOf(rival)} has too.`,
          weight: 68,
        };
    }
  }
}

/** Whether other nodes use the address as a next hop or a neighbour. */
function isExpected(network: Network, port: Port): boolean {
  const own = routable(port).map(hostOf);
  return network
    .peersOf(port)
    .some(
      ({ node }) =>
        node.bgp?.some(({ peer }) => own.includes(peer)) ||
        node.routes?.routes.some(({ nextHops }) =>
          nextHops.some(({ address = '' }) => own.includes(address)),
        ),
    );
}

export function* checkSubnets({ network }: Evidence): Iterable<Finding> {
  const lengths = (ports: Port[]): number[] => ports.flatMap(routable).map(lengthOf);
  const onLinks = lengths(network.ports.filter((port) => farEnd(network, port) && isRouter(port.node)));
  for (const port of network.ports) {
    const peers = network.peersOf(port).filter((peer) => routable(peer).length > 0);
    const [own] = routable(port);
    const subnets = routable(port).map(subnetOf);
    const differing = peers.filter(
      (peer) => !routable(peer).some((address) => subnets.includes(subnetOf(address))),
    );
    const far = differing.find(({ node }) => isRouter(node)) ?? differing[0];
    const [other] = far ? routable(far) : [];
    if (!far || !other || differing.length < peers.length || port.master) continue;
    if (!own) {
      if (
        port.state === 'up' &&
        !usesDhcp(port.node) &&
        !network.portsOf(port.node).some(({ parent }) => parent === port.name)
      )
        yield {
          ...atPort(port, far),
          kind,
          summary: `${port.name} has no address, but ${nameOf(far)} has ${other}.`,
          weight: 70,
        };
      continue;
    }
    const summary = `${port.name} has ${own}, but ${nameOf(far)} has ${other}.`;
    const where = { ...atPort(port, far), kind, summary } as const;
    if (peers.length > 1 || network.peersOf(far).length > 1) {
      yield { ...where, weight: network.peersOf(far).length > 1 ? 76 : 60 };
    } else if (lengthOf(own) !== lengthOf(other)) {
      const alike =
        isRouter(port.node) && isRouter(far.node)
          ? onLinks
          : lengths(network.ports.filter(({ node }) => !isRouter(node)));
      yield { ...where, ...weightOfEnd(lengthOf(own), lengthOf(other), alike) };
    } else {
      yield { ...where, weight: isExpected(network, port) && !isExpected(network, far) ? 55 : 70 };
    }
  }
}

/** A host whose interface is up and has no address. */
export function* checkMissingAddresses({ network }: Evidence): Iterable<Finding> {
  for (const port of network.ports) {
    const { node, name, state, master } = port;
    const siblings = network.portsOf(node);
    const isLower = master || siblings.some((one) => one.master === name || one.parent === name);
    if (state !== 'up' || isLoopback(port) || isLower || routable(port).length > 0) continue;
    const summary = `${name} is up and has no usable address.`;
    const isCutOff = siblings.every((one) => routable(one).length === 0);
    const asksDhcp = usesDhcp(node);
    if (isCutOff)
      yield* withDhcpServers(network, {
        ...atPort(port),
        kind: asksDhcp ? 'dhcp' : kind,
        summary,
        weight: 55,
        role: 'effect',
      });
    else yield { ...atPort(port), kind, summary, weight: 40, role: 'oddity' };
  }
}

export function* checkArp({ network }: Evidence): Iterable<Finding> {
  for (const node of network.nodes) {
    for (const { address, mac, state, interface: name } of node.arp ?? []) {
      const owners = network.owners(address);
      const [owner] = owners;
      if (state !== 'permanent' || !owner?.mac || owners.some((port) => port.mac === mac)) continue;
      const summary = `A static ARP entry on ${name} gives ${address} as ${mac}, but ${nameOf(owner)} has ${owner.mac}.`;
      yield {
        node,
        component: address,
        kind,
        summary,
        weight: 78,
        topics: [topic.address(address), topic.port(node, name)],
      };
    }
  }
}

/** A default gateway that no node has, on a subnet where a router is known. */
export function* checkGateways({ network }: Evidence): Iterable<Finding> {
  const gatewayOf = ({ node }: Port): string | undefined =>
    node.routes?.routes.find(({ prefix, table }) => prefix === '0.0.0.0/0' && !table)?.nextHops[0]?.address;
  for (const port of network.ports.filter(({ node }) => !isRouter(node))) {
    const gateway = gatewayOf(port);
    if (!gateway || !port.addresses.some((own) => contains(own, gateway))) continue;
    const peers = network.peersOf(port);
    const router = peers.find(({ node }) => isRouter(node));
    const usual = commonest(peers.flatMap((peer) => (isRouter(peer.node) ? [] : (gatewayOf(peer) ?? []))));
    const owner = network.owners(gateway)[0];
    if (!router || (owner && isRouter(owner.node))) continue;
    const isSilent = port.node.arp?.some(({ address, state }) => address === gateway && state === 'failed');
    const role = isSilent ? undefined : 'oddity';
    const topics = [topic.address(gateway), topic.port(port.node, port.name)];
    if (usual === gateway && !owner) {
      const summary = `Hosts use the gateway ${gateway}, but ${router.name} has ${router.addresses.join(', ')}.`;
      yield { ...atPort(router, port), kind, summary, weight: 72, role };
    } else {
      const summary = `The default gateway is ${gateway}, but the router ${nameOf(router)} has ${router.addresses.join(', ')}.`;
      yield* withDhcpServers(network, {
        node: port.node,
        component: '0.0.0.0/0',
        kind: 'static-route',
        summary,
        weight: 72,
        topics,
        role,
      });
    }
  }
}
