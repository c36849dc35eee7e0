import type { Snapshot } from '../../snapshots';
import { contains, isAddress } from '../addresses';
import { linesOf, neighbourLines } from '../configuration';
import { type Finding, topic } from '../finding';
import { isLoopback, type Network } from '../network';
import { traceFlow } from '../path/flow';
import type { Evidence } from './check';
import { breaksOn } from './paths';
import { isUp, type Session, sessionsOf } from './sessions';

const kind = 'routing-session';
/** Options that keep a session down unless the other end agrees. */
const MUST_AGREE = ['password', 'ttl-security', 'port', 'local-as', 'update-source', 'local-role', 'bfd'];

function optionLine({ node, peer }: Pick<Session, 'node' | 'peer'>, option: string): string | undefined {
  return neighbourLines(node, peer.peer).find((line) => line.split(' ')[2] === option);
}

function* wrongAs(network: Network, { node, peer, far, back, topics }: Session): Iterable<Finding> {
  if (!far || !back?.localAs || !peer.remoteAs || peer.remoteAs === back.localAs) return;
  const views = sessionsOf(network, far).flatMap((session) => session.back?.remoteAs ?? []);
  const isFarWrong = views.length > 1 && views.every((as) => as === peer.remoteAs);
  const summary = `It expects AS ${peer.remoteAs} of ${peer.peer}, but ${far.node} is AS ${back.localAs}.`;
  yield {
    node,
    component: peer.peer,
    kind,
    summary,
    topics,
    ...(isFarWrong ? { weight: 50, role: 'effect' } : { weight: 78 }),
  };
  if (isFarWrong) {
    const summary = `It is AS ${back.localAs}, but all its neighbours expect AS ${peer.remoteAs}.`;
    yield { node: far, component: `router bgp ${back.localAs}`, kind, summary, topics, weight: 80 };
  }
}

function* missingEnd(network: Network, { node, peer, far, back, topics }: Session): Iterable<Finding> {
  const near = network.port(node, peer.peer) ?? network.portTowards(node, peer.peer);
  const own = near?.addresses[0]?.split('/')[0] ?? peer.localAddress ?? network.addressOf(node) ?? node.node;
  if (!far) {
    const [beside, another] = near ? network.peersOf(near) : [];
    const calling = network.nodes.find(
      (other) =>
        other !== node &&
        other.bgp?.some((one) => !isUp(one) && one.localAs === peer.remoteAs && network.owns(node, one.peer)),
    );
    const meant = calling ?? (another ? undefined : beside?.node);
    const summary = `No node has the BGP neighbour address ${peer.peer}. It may be meant for ${meant?.node}.`;
    if (meant)
      yield {
        node,
        component: peer.peer,
        kind,
        summary,
        weight: 66,
        topics: [...topics, topic.protocol(meant, 'bgp')],
      };
  } else if (
    far.platform === 'frr' &&
    !far.bgp?.length &&
    far.daemons?.every(({ name }) => name !== 'bgpd')
  ) {
    const summary = `bgpd is not running, although ${node.node} has a BGP session to it.`;
    yield {
      node: far,
      component: 'bgpd',
      kind: 'service-down',
      summary,
      weight: 80,
      topics: [...topics, topic.services(far)],
    };
  } else if (!back && (far.bgp || far.configuration)) {
    const stray = far.bgp?.find(
      (one) => !isUp(one) && near?.addresses.some((subnet) => contains(subnet, one.peer)),
    );
    const summary = `It has no BGP neighbour ${own}, although ${node.node} has one for it.`;
    yield { node: far, component: stray?.peer ?? own, kind, summary, weight: 68, topics };
  }
}

function* disagreements({ node, peer, far, back, topics }: Session): Iterable<Finding> {
  const about = (summary: string, weight: number): Finding => ({
    node,
    component: peer.peer,
    kind,
    summary,
    weight,
    topics,
  });
  const limit = optionLine({ node, peer }, 'maximum-prefix');
  if (limit && /prefix|pfx/i.test(`${peer.state} ${peer.reason}`))
    yield about(`The session exceeded its limit, "${limit}".`, 80);
  else if (limit && !(far && back && optionLine({ node: far, peer: back }, 'maximum-prefix')))
    yield about(`The session is down, and only this end has "${limit}".`, 56);
  const inactive = neighbourLines(node, peer.peer).find((line) => /^no .* activate$/.test(line));
  if (inactive) yield about(`The session is down, and it has "${inactive}".`, 70);
  if (!far || !back) return;
  if (peer.localRouterId && peer.localRouterId === back.localRouterId) {
    const summary = `Its BGP router id ${peer.localRouterId} is also that of ${far.node}.`;
    const isOwn = node.interfaces?.some(({ addresses }) => addresses.includes(`${peer.localRouterId}/32`));
    yield { ...about(summary, isOwn ? 55 : 76), component: `router-id ${peer.localRouterId}` };
  }
  for (const option of [...MUST_AGREE, 'passive']) {
    const [own, other] = [optionLine({ node, peer }, option), optionLine({ node: far, peer: back }, option)];
    const isUsual = (end: Snapshot): boolean =>
      end.bgp?.some((one) => isUp(one) && optionLine({ node: end, peer: one }, option)) ?? false;
    if (option === 'passive') {
      if (own && other) yield about(`Both it and ${far.node} are passive, so neither opens the session.`, 70);
    } else if (own && !other && far.configuration) {
      yield about(
        `It has "${own}", and ${far.node} has no ${option} for this session.`,
        isUsual(node) ? 52 : 72,
      );
    } else if (other && !own && isUsual(node)) {
      yield about(`It has no ${option} for ${peer.peer}, unlike its other sessions and ${far.node}.`, 72);
    } else if (own && option === 'password' && !/notification/i.test(peer.reason ?? '')) {
      yield about(
        `The session to ${far.node} is down and has a password, which may differ between the ends.`,
        52,
      );
    }
  }
}

function* whyDown(network: Network, session: Session): Iterable<Finding> {
  const { node, peer, far, back, topics } = session;
  const name = far ? `${peer.peer} (${far.node})` : peer.peer;
  const where = { node, component: peer.peer, kind, topics } as const;
  if (peer.shutdown) {
    const isMissed = back && !back.shutdown;
    yield {
      ...where,
      summary: `The BGP neighbour ${name} is shut down.`,
      weight: 80,
      role: isMissed ? undefined : 'oddity',
    };
    return;
  }
  const reason = peer.reason ? ` (${peer.reason})` : '';
  yield {
    ...where,
    summary: `The BGP session to ${name} is ${peer.state}${reason}.`,
    weight: 50,
    role: 'effect',
  };
  if (back?.shutdown) return;
  yield* wrongAs(network, session);
  const near = network.portTowards(node, peer.peer);
  const farPort = network.farEndOf(node, peer);
  // A neighbour's address is only an effect if the two ends of the link are not on one subnet.
  const [beside] = near
    ? network.peersOf(near)
    : farPort && !isLoopback(farPort)
      ? network.peersOf(farPort)
      : [];
  if (beside && !beside.addresses.some((own) => contains(own, peer.peer))) return;
  yield* missingEnd(network, session);
  yield* disagreements(session);
  if (!far || !isAddress(peer.peer)) return;
  const flow = traceFlow(network, {
    from: node,
    to: peer.peer,
    source: back && isAddress(back.peer) ? back.peer : undefined,
    port: 179,
  });
  for (const found of breaksOn(network, flow)) yield { ...found, topics: [...found.topics, ...topics] };
}

export function* checkBgp({ network }: Evidence): Iterable<Finding> {
  for (const node of network.nodes) {
    for (const session of sessionsOf(network, node))
      if (!isUp(session.peer)) yield* whyDown(network, session);
    const defined = (policy: string): boolean =>
      linesOf(node).some(({ text }) => text.startsWith(`route-map ${policy} `));
    for (const { text } of linesOf(node)) {
      const policy = /^(?:neighbor|redistribute|network) .*\broute-map (\S+)/.exec(text)?.[1];
      if (!policy || defined(policy)) continue;
      const summary = `"${text}" names a route map that is not defined.`;
      yield {
        node,
        component: policy,
        kind: 'routing-policy',
        summary,
        weight: 65,
        topics: [topic.routing(node)],
      };
    }
  }
}
