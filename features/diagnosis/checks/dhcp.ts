import type { Snapshot } from '../../snapshots';
import { type Finding, topic } from '../finding';
import type { Network } from '../network';

export function usesDhcp({ daemons, routes }: Snapshot): boolean {
  const runsClient = daemons?.some(({ name }) => /dhclient|dhcpcd|udhcpc/.test(name));
  return Boolean(runsClient || routes?.routes.some(({ protocol }) => protocol === 'dhcp'));
}

export function servesDhcp({ listeners }: Snapshot): string | undefined {
  const listener = listeners?.find(({ protocol, port }) => protocol === 'udp' && port === 67);
  return listener && (listener.process ?? 'udp/67');
}

/** Adds the DHCP servers beside a host to a finding about something that DHCP may have given it. */
export function* withDhcpServers(network: Network, found: Finding): Iterable<Finding> {
  const { node: client, summary } = found;
  yield { ...found, topics: [...found.topics, topic.dhcp] };
  if (!usesDhcp(client)) return;
  for (const node of network.neighboursOf(client)) {
    const component = servesDhcp(node);
    if (!component) continue;
    const shown = `It serves DHCP to ${client.node}. There: ${summary}`;
    yield {
      node,
      component,
      kind: 'dhcp',
      summary: shown,
      weight: 58,
      role: found.role && 'oddity',
      topics: [topic.dhcp, ...found.topics],
    };
  }
}
