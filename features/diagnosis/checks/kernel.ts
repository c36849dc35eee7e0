import { lengthOf } from '../addresses';
import { type Finding, portTopics, topic } from '../finding';
import { isRouter } from '../network';
import { chainName } from '../path/filter';
import { forwardingOff } from '../path/trace';
import type { Evidence } from './check';

export function* checkKernel({ network, symptom }: Evidence): Iterable<Finding> {
  const kind = 'kernel-setting';
  for (const node of network.nodes) {
    const linked = network.portsOf(node).filter((port) => network.peersOf(port).length > 0);
    for (const port of isRouter(node) && linked.length > 1 ? linked : []) {
      const off = forwardingOff(node, port.name);
      if (off)
        yield {
          node,
          component: off,
          kind,
          summary: `It is a router, but forwarding is off (${off}).`,
          weight: 72,
          topics: portTopics(port),
        };
    }
    for (const [name, value] of Object.entries(node.sysctls ?? {})) {
      const isPinged = symptom.flows.some(({ port, to }) => port === undefined && network.owns(node, to));
      const harms =
        (name.endsWith('.icmp_echo_ignore_all') && value === '1' && isPinged) ||
        (name.endsWith('.arp_ignore') && value === '8') ||
        (name.endsWith('.ip_default_ttl') && Number(value) < 8);
      if (harms)
        yield {
          node,
          component: name,
          kind,
          summary: `${name} is ${value}.`,
          weight: 68,
          topics: portTopics(...linked),
        };
    }
    for (const { prefix, mtu, nextHops } of node.routes?.routes ?? []) {
      if (!mtu || mtu >= 1280) continue;
      const topics = [topic.address(prefix), ...nextHops.map((hop) => topic.port(node, hop.interface ?? ''))];
      const summary = `The ${lengthOf(prefix) === 0 ? 'default route' : `route to ${prefix}`} has an MTU of only ${mtu}.`;
      yield { node, component: prefix, kind: 'mtu', summary, weight: 58, role: 'oddity', topics };
    }
  }
}

/** Rules that are dropping packets now. Most firewalls do that all day, so it counts only with other signs. */
export function* checkDropCounters({ network }: Evidence): Iterable<Finding> {
  for (const node of network.nodes) {
    for (const chain of node.firewall ?? []) {
      for (const { action, packetsRise, packets, text, matches } of chain.rules) {
        const dropped = packetsRise ?? packets;
        if (!dropped || matches.length === 0 || (action !== 'drop' && action !== 'reject')) continue;
        const summary = `The rule "${text}" in ${chainName(chain)} has dropped ${dropped} packets.`;
        const values = matches.flatMap(({ values }) => values);
        if (values.includes('invalid')) {
          const why = 'That happens to connections whose replies take another path.';
          const topics = portTopics(...network.portsOf(node));
          yield {
            node,
            component: chain.name,
            kind: 'firewall',
            summary: `${summary} ${why}`,
            weight: 60,
            role: 'oddity',
            topics,
          };
          continue;
        }
        const topics = values.includes('67') || values.includes('68') ? [topic.dhcp] : [];
        yield { node, component: chain.name, kind: 'firewall', summary, weight: 45, role: 'oddity', topics };
      }
    }
  }
}
