import { contains, lengthOf } from '../addresses';
import { linesUnder } from '../configuration';
import { type Finding, topic, topicsOn } from '../finding';
import { isRouter, type Network } from '../network';
import { describeVerdict } from '../path/filter';
import { outcomeOf, protocolOf, type TracedFlow } from '../path/flow';
import { describeRoute, isStatic } from '../path/route';
import { forwardingOff, type Hop } from '../path/trace';
import { whyNotLearned } from './announcements';
import type { Evidence } from './check';
import { wrongTranslations } from './nat';

function* whyStopped(hop: Hop, traffic: string): Iterable<Finding> {
  const { node, stop, route, rule, packet } = hop;
  const about = (kind: Finding['kind'], component: string, weight: number, role?: 'effect'): Finding => ({
    node,
    component,
    kind,
    summary: `${stop?.text}, so ${traffic} stops here.`,
    weight,
    role,
    topics: [
      ...topicsOn(hop),
      topic.address(packet.destination),
      ...(hop.via ? [topic.address(hop.via)] : []),
    ],
  });
  const port = hop.in?.name ?? '';
  switch (stop?.why) {
    case 'filter':
      return yield about(
        'firewall',
        hop.verdicts.findLast(({ action }) => action === 'drop')?.chain.name ?? '',
        80,
      );
    case 'forwarding':
      return yield about(
        'kernel-setting',
        forwardingOff(node, port, packet.destination.includes(':')) ?? '',
        isRouter(node) ? 80 : 45,
        isRouter(node) ? undefined : 'effect',
      );
    case 'reverse-path':
      return yield about('kernel-setting', `rp_filter on ${port}`, 66);
    case 'discard': {
      const isSummary =
        route &&
        lengthOf(route.prefix) < 22 &&
        linesUnder(node, 'router bgp').some((line) => line.includes(` ${route.prefix}`));
      return yield about('static-route', route?.prefix ?? rule?.text ?? '', isSummary ? 50 : 80);
    }
    case 'no-route':
      if (!isRouter(node))
        yield {
          ...about('static-route', '0.0.0.0/0', 62),
          summary: `It has no default route, and no route to ${packet.destination}.`,
          topics: [topic.dhcp, ...(node.interfaces ?? []).map(({ name }) => topic.port(node, name))],
        };
      return;
    case 'link':
      return yield about('link-down', hop.out?.name ?? '', 45, 'effect');
    case 'next-hop':
    case 'arp':
      return yield about('addressing', hop.via ?? '', 45, 'effect');
  }
}

/** Settings that steer a packet by hand, on a path that fails. */
function* steering(network: Network, hop: Hop, traffic: string): Iterable<Finding> {
  const { node, route, rule, packet } = hop;
  if (route?.type !== 'unicast') return;
  const where = {
    node,
    kind: 'static-route',
    topics: [topic.address(route.prefix), topic.address(packet.destination), ...topicsOn(hop)],
  } as const;
  const topics = [...where.topics];
  const leadsNowhere = hop.stop !== undefined && ['next-hop', 'loop'].includes(hop.stop.why);
  if (rule) {
    const summary = `The routing rule "${rule.text}" sends ${traffic} by ${describeRoute(route)}.`;
    yield { ...where, topics, component: route.prefix, summary, weight: 68 };
  } else if (isStatic(route) && (lengthOf(route.prefix) > 0 || leadsNowhere)) {
    const summary = `The route ${describeRoute(route)} carries ${traffic}, which does not arrive.`;
    yield {
      ...where,
      topics,
      component: route.prefix,
      summary,
      weight: lengthOf(route.prefix) > 0 ? 66 : 52,
    };
  } else if (
    route.protocol === 'connected' &&
    hop.stop &&
    network.owners(packet.destination).length > 0 &&
    !hop.next &&
    hop.stop.why !== 'filter'
  ) {
    const summary = `${hop.out?.name} has ${route.prefix}, which covers ${packet.destination} on another network.`;
    yield {
      ...where,
      topics,
      kind: 'addressing',
      component: hop.out?.name ?? route.prefix,
      summary,
      weight: 66,
    };
  }
}

/** A router that draws traffic for an address which is somewhere else. */
function* falseOrigin({ node, packet, route }: Hop): Iterable<Finding> {
  const line = linesUnder(node, 'router bgp').find((text) => {
    const prefix = /^network (\S+)/.exec(text)?.[1] ?? '';
    return lengthOf(prefix) >= 22 && contains(prefix, packet.destination);
  });
  if (!line || route?.protocol === 'connected') return;
  const summary = `It has "${line}", but ${packet.destination} is not on its networks.`;
  yield {
    node,
    component: line.split(' ')[1] ?? line,
    kind: 'routing-policy',
    summary,
    weight: 72,
    topics: [topic.routing(node), topic.address(packet.destination)],
  };
}

function* breaksIn(network: Network, hops: Hop[], traffic: string): Iterable<Finding> {
  const destination = hops[0]?.packet.destination ?? '';
  const fails =
    outcomeOf(hops).includes('blocked') ||
    (network.owners(destination).length > 0 && hops.some(({ stop, via }) => stop && via));
  const misrouted = fails && hops.some(({ stop }) => stop && !['filter', 'link', 'arp'].includes(stop.why));
  for (const hop of hops) {
    yield* whyStopped(hop, traffic);
    for (const verdict of hop.verdicts) {
      const where = { node: hop.node, component: verdict.chain.name, topics: topicsOn(hop) };
      if (verdict.action === 'drop' && !verdict.certain) {
        const summary = `Some of ${traffic} may be dropped by ${describeVerdict(verdict)}.`;
        yield {
          ...where,
          kind: 'firewall',
          summary,
          weight: 62,
          role: verdict.rule?.packets ? undefined : 'oddity',
        };
      }
    }
    if (misrouted) yield* steering(network, hop, traffic);
    if (misrouted && !hop.arrived) yield* falseOrigin(hop);
  }
  const lacking = hops.find(
    ({ node, route, stop }) =>
      isRouter(node) &&
      (stop?.why === 'no-route' || (route && (lengthOf(route.prefix) === 0 || route.type !== 'unicast'))),
  );
  if (misrouted && lacking) yield* whyNotLearned(network, lacking.node, lacking.packet.destination);
}

/** What stops a flow, in either direction. */
export function* breaksOn(network: Network, flow: TracedFlow): Iterable<Finding> {
  const service = flow.port ? ` on ${protocolOf(flow)} port ${flow.port}` : '';
  const traffic = `traffic from ${flow.from.node} to ${flow.to}${service}`;
  yield* breaksIn(network, flow.forward, traffic);
  const nat = [...wrongTranslations(network, flow, traffic)];
  yield* nat;
  // After a request that was lost or sent astray, the reply is only a guess.
  const isAnswered = flow.forward.some(({ arrived }) => arrived) || outcomeOf(flow.forward) === 'unknown';
  if (nat.length === 0 && isAnswered) yield* breaksIn(network, flow.back, `the reply to ${traffic}`);
}

export function* checkPaths({ network, symptom }: Evidence): Iterable<Finding> {
  for (const flow of symptom.flows) yield* breaksOn(network, flow);
}
