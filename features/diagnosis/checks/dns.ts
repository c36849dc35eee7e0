import type { Snapshot } from '../../snapshots';
import { isRoutable } from '../addresses';
import { type Finding, topic } from '../finding';
import { commonest, isRouter } from '../network';
import type { Evidence } from './check';
import { withDhcpServers } from './dhcp';

const kind = 'dns';

function isListed({ hosts = [] }: Snapshot, name: string): boolean {
  return hosts.some(({ names }) => names.includes(name));
}

export function* checkResolvers({ network, symptom }: Evidence): Iterable<Finding> {
  const hosts = network.nodes.filter((node) => node.resolver && !isRouter(node));
  const usual = commonest(hosts.flatMap(({ resolver }) => resolver?.nameservers[0] ?? []));
  const usualSearch = commonest(hosts.map(({ resolver }) => resolver?.search.join(' ')));
  const serves = (address: string): boolean =>
    network.owners(address).some(({ node }) => node.listeners?.some(({ port }) => port === 53));
  for (const node of hosts) {
    const [server] = node.resolver?.nameservers ?? [];
    const search = node.resolver?.search.join(' ');
    const where = { node, component: '/etc/resolv.conf', kind, role: 'oddity' } as const;
    const isLocal = server && !isRoutable(server) && node.listeners?.some(({ port }) => port === 53);
    const isAsking =
      symptom.flows.some(({ from }) => from === node) && symptom.names.some((name) => !isListed(node, name));
    // A server that looks up no names needs no resolver.
    if (usual && server !== usual && (server || isAsking) && !isLocal && !serves(server ?? '')) {
      const summary = `Its name server is ${server ?? 'missing'}, but other hosts use ${usual}.`;
      const topics = [
        topic.address(server ?? ''),
        ...network.owners(server ?? '').map((port) => topic.services(port.node)),
      ];
      yield* withDhcpServers(network, {
        ...where,
        summary,
        weight: 78,
        topics,
        role: isAsking ? undefined : 'oddity',
      });
    } else if (usualSearch && search !== usualSearch) {
      const summary = `Its search domains are "${search}", but most hosts have "${usualSearch}".`;
      yield { ...where, summary, weight: 50, topics: [] };
    }
  }
}

/** An entry in /etc/hosts that overrides the address of a node, or a name that the symptom mentions. */
export function* checkHostsFiles({ network, symptom }: Evidence): Iterable<Finding> {
  for (const node of symptom.nodes) {
    for (const { address, names } of node.hosts ?? []) {
      const name = names.find((one) => symptom.words.has(one.toLowerCase()));
      const meant = name && network.named(name);
      if (!name || meant === node || name === 'localhost' || (meant && network.owns(meant, address)))
        continue;
      // A router or a proxy may stand in front of the node.
      const inFront = network
        .owners(address)
        .some(
          (port) =>
            isRouter(port.node) || port.node.daemons?.some((one) => /haproxy|envoy|traefik/.test(one.name)),
        );
      if (inFront) continue;
      const others = network.nodes.filter((other) =>
        other.hosts?.some((entry) => entry.address === address && entry.names.includes(name)),
      );
      if (!meant && others.length > 1) continue;
      const truth = meant ? `${meant.node} has ${network.addressOf(meant)}` : 'no other node has that entry';
      const summary = `/etc/hosts gives ${name} as ${address}, but ${truth}.`;
      yield {
        node,
        component: '/etc/hosts',
        kind,
        summary,
        weight: meant ? 78 : 66,
        topics: [topic.address(address)],
      };
    }
  }
}
