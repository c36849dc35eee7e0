import type { Snapshot } from '../../snapshots';
import { contains, lengthOf, subnetOf } from '../addresses';
import { decide, linesOf, linesUnder, neighbourLines } from '../configuration';
import { type Finding, topic } from '../finding';
import { isRouter, type Network } from '../network';
import { bestRoute } from '../path/route';
import { isUp, sessionsOf } from './sessions';

const kind = 'routing-policy';

/** What keeps a prefix from crossing a session at one end, and the name of that policy. */
function obstacle(
  node: Snapshot,
  peer: string,
  direction: 'in' | 'out',
  prefix: string,
): [string, string, number] | undefined {
  const lines = neighbourLines(node, peer);
  const inactive = lines.find((line) => /^no .* activate$/.test(line));
  if (inactive) return [`It has "${inactive}"`, peer, 70];
  const policies = lines.filter((line) => line.endsWith(` ${direction}`));
  for (const line of policies) {
    const decision = decide(node, line, prefix);
    if (decision?.permits === false) return [`"${line}" denies it (${decision.line})`, decision.policy, 76];
  }
  const doubtful = policies.find((line) => decide(node, line, prefix) === undefined);
  if (doubtful) return [`"${doubtful}" may deny it`, doubtful.split(' ').at(-2) ?? peer, 58];
  const marking = policies.find((line) =>
    linesUnder(node, `route-map ${line.split(' ').at(-2)}`).some((set) =>
      /^set .*(?:no-export|no-advertise|as-path prepend|next-hop)/.test(set),
    ),
  );
  return marking ? [`"${marking}" changes its attributes`, marking.split(' ').at(-2) ?? peer, 52] : undefined;
}

/** Why a router does not put its own subnet into a routing protocol. Undefined if it does, or if that is not known. */
function notOriginated(network: Network, node: Snapshot, prefix: string): string | undefined {
  const port = network.portTowards(node, prefix);
  if (!node.configuration || node.ospfInterfaces?.some(({ name }) => name === port?.name)) return undefined;
  const lines = linesOf(node)
    .filter(
      ({ section, text }) =>
        section.startsWith('router ') &&
        (text.startsWith('redistribute connected') || `${text} `.startsWith(`network ${prefix} `)),
    )
    .map(({ text }) => ({ text, decision: decide(node, text, prefix) }));
  if (lines.some(({ decision }) => decision?.permits !== false)) return undefined;
  const [denied] = lines;
  return denied
    ? `"${denied.text}" denies it (${denied.decision?.line})`
    : 'No network or redistribute line covers it';
}

/** Finds where the route to an address stops spreading on its way to a router that lacks it. */
export function* whyNotLearned(network: Network, lacking: Snapshot, address: string): Iterable<Finding> {
  const origins = network.ports.filter(
    ({ node, addresses }) => isRouter(node) && addresses.some((own) => contains(own, address)),
  );
  const subnet = origins[0]?.addresses.find((own) => contains(own, address));
  const known = network.nodes.flatMap((node) => bestRoute(node, address)?.prefix ?? []);
  const prefix = subnet ? subnetOf(subnet) : known.sort((one, other) => lengthOf(other) - lengthOf(one))[0];
  if (!prefix) return;
  const knows = (node: Snapshot): boolean => {
    const route = bestRoute(node, address);
    return route?.type === 'unicast' && (lengthOf(route.prefix) > 0 || lengthOf(prefix) === 0);
  };
  const topics = [
    topic.address(prefix),
    topic.address(address),
    ...origins.map(({ node, name }) => topic.port(node, name)),
  ];

  const learned = network.nodes.filter(
    (node) => isRouter(node) && knows(node) && bestRoute(node, address)?.protocol !== 'connected',
  );
  for (const { node, state } of learned.length === 0 ? origins : []) {
    const why = state === 'up' && notOriginated(network, node, prefix);
    if (!why) continue;
    const summary = `It does not announce its subnet ${prefix}. ${why}.`;
    yield { node, component: prefix, kind, summary, weight: 76, topics: [...topics, topic.routing(node)] };
    return;
  }
  for (const node of network.nodes.filter((one) => isRouter(one) && knows(one))) {
    const beyond = network.neighboursOf(node).filter((far) => isRouter(far) && !knows(far));
    for (const end of beyond.length > 0 ? [node, ...beyond] : [])
      topics.push(topic.routing(end), topic.protocol(end, 'bgp'), topic.protocol(end, 'ospf'));
    for (const { peer, far, back } of sessionsOf(network, node)) {
      if (!far || !back || !isUp(peer) || knows(far)) continue;
      for (const [end, name, direction] of [
        [node, peer.peer, 'out'],
        [far, back.peer, 'in'],
      ] as const) {
        const [why, component = name, weight = 0] = obstacle(end, name, direction, prefix) ?? [];
        const summary = `${far.node} does not learn ${prefix} from ${node.node}. ${why}.`;
        if (why)
          yield {
            node: end,
            component,
            kind,
            summary,
            weight,
            topics: [topic.address(prefix), topic.routing(end)],
          };
      }
    }
  }
  yield {
    node: lacking,
    component: prefix,
    kind,
    summary: `It has no route to ${subnet ? prefix : address}.`,
    weight: 45,
    role: 'effect',
    topics,
  };
}
