import type { Listener, Snapshot } from '../../snapshots';
import { isRoutable } from '../addresses';
import { type Finding, portTopics, topic } from '../finding';
import { commonest, type Network } from '../network';
import type { Evidence } from './check';

/** Programs that often serve a port, to name the one that is missing. */
export const SERVERS: Record<number, string[]> = {
  22: ['sshd'],
  53: ['named', 'dnsmasq', 'unbound'],
  67: ['dhcpd', 'dnsmasq', 'kea-dhcp4'],
  80: ['nginx', 'apache2', 'httpd', 'haproxy', 'lighttpd', 'caddy'],
  443: ['nginx', 'apache2', 'httpd', 'haproxy', 'lighttpd', 'caddy'],
  3306: ['mysqld', 'mariadbd'],
  5432: ['postgres'],
  6379: ['redis-server'],
};

function accepts({ address }: Listener, destination: string): boolean {
  return ['0.0.0.0', '::', '*', destination].includes(address);
}

/** The program that should serve the port: by the node's own files and processes, or else by other nodes. */
function expectedServer(network: Network, node: Snapshot, port: number): string | undefined {
  const elsewhere = network.nodes
    .filter((other) => other !== node)
    .flatMap(({ listeners = [] }) => listeners.flatMap((one) => (one.port === port && one.process) || []));
  const candidates = [commonest(elsewhere) ?? [], SERVERS[port] ?? []].flat();
  return (
    candidates.find((name) => node.daemons?.some((daemon) => daemon.name === name)) ??
    candidates.find((name) => node.files?.some(({ path }) => path.startsWith(`/etc/${name}`))) ??
    commonest(elsewhere)
  );
}

function* checkPort(network: Network, node: Snapshot, port: number, address: string): Iterable<Finding> {
  if (!node.listeners) return;
  const expected = expectedServer(network, node, port);
  const listeners = node.listeners.filter((one) => one.port === port);
  const [listener] = listeners;
  const where = { node, component: expected ?? `port ${port}`, topics: [topic.services(node)] };
  const moved = node.listeners.find(({ process }) => expected && process === expected);
  const serving = listeners.find((one) => accepts(one, address));
  if (serving) {
    const isOther =
      expected &&
      serving.process &&
      serving.process !== expected &&
      !SERVERS[port]?.includes(serving.process);
    const summary = `Port ${port} is held by ${serving.process}, and not by ${expected}.`;
    if (isOther && !moved) yield { ...where, kind: 'service-down', summary, weight: 68 };
  } else if (listener) {
    const summary = `${listener.process ?? 'The service'} listens on port ${port} only at ${listener.address}, and not at ${address}.`;
    yield {
      ...where,
      component: listener.process ?? where.component,
      kind: 'service-config',
      summary,
      weight: 72,
    };
  } else if (moved) {
    const summary = `Nothing listens on port ${port}, and ${expected} listens on port ${moved.port}.`;
    yield { ...where, kind: 'service-config', summary, weight: 66 };
  } else {
    const summary = `Nothing listens on port ${port}${expected ? `, which ${expected} should serve` : ''}.`;
    yield { ...where, kind: 'service-down', summary, weight: 62 };
  }
}

/** Whether something listens where the symptom's traffic arrives. */
export function* checkListeners({ network, symptom }: Evidence): Iterable<Finding> {
  for (const { port, forward } of symptom.flows) {
    const arrival = forward.find(({ arrived }) => arrived);
    if (port && arrival)
      yield* checkPort(
        network,
        arrival.node,
        Number(arrival.packet.destinationPort),
        arrival.packet.destination,
      );
  }
  if (symptom.flows.some(({ port }) => port !== 53)) return;
  const [port] = symptom.ports;
  const owner = symptom.addresses.flatMap((address) =>
    network.owners(address).map(({ node }) => ({ node, address })),
  );
  const named = [...symptom.nodes].map((node) => ({ node, address: network.addressOf(node) ?? '' }));
  const [target] = [...owner, ...named];
  if (port && target && symptom.nodes.size === 1)
    yield* checkPort(network, target.node, port, target.address);
}

export function* checkProcesses({ network }: Evidence): Iterable<Finding> {
  const kind = 'service-down';
  for (const node of network.nodes) {
    const topics = [topic.services(node)];
    for (const { name, stopped } of node.daemons ?? []) {
      if (!stopped) continue;
      const routing = /^(?:bgpd|ospfd|zebra)$/.test(name)
        ? [topic.protocol(node, 'bgp'), topic.protocol(node, 'ospf')]
        : [];
      const dhcp = node.listeners?.some(({ port, process }) => port === 67 && process === name)
        ? [topic.dhcp]
        : [];
      const summary = `${name} has been stopped by a signal, so it answers nothing.`;
      yield { node, component: name, kind, summary, weight: 74, topics: [...topics, ...routing, ...dhcp] };
    }
    for (const { name, state, detail } of node.units ?? []) {
      if (state === 'failed')
        yield { node, component: name, kind, summary: `${name} has failed.`, weight: 56, topics };
      if (detail === 'auto-restart')
        yield { node, component: name, kind, summary: `${name} keeps restarting.`, weight: 62, topics };
    }
  }
}

/** Hosts name a server that is known, and that serves no DNS. */
export function* checkNameServers({ network }: Evidence): Iterable<Finding> {
  const used = network.nodes.flatMap(({ resolver }) => resolver?.nameservers.filter(isRoutable) ?? []);
  for (const address of new Set(used.filter((one, index) => used.indexOf(one) !== index))) {
    for (const port of network.owners(address).slice(0, 1)) {
      for (const found of checkPort(network, port.node, 53, address))
        yield { ...found, topics: [...found.topics, ...portTopics(port)] };
    }
  }
}
