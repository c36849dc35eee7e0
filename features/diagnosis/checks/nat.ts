import ipaddr from 'ipaddr.js';
import { hostOf } from '../addresses';
import { type Finding, topic, topicsOn } from '../finding';
import { isRouter, type Network } from '../network';
import { describeVerdict } from '../path/filter';
import type { TracedFlow } from '../path/flow';

function isPrivate(address: string): boolean {
  return ['private', 'carrierGradeNat'].includes(ipaddr.parse(hostOf(address)).range());
}

export function* wrongTranslations(
  network: Network,
  { forward, back, meant, to }: TracedFlow,
  traffic: string,
): Iterable<Finding> {
  const arrival = forward.find(({ arrived }) => arrived);
  const isAnswered = back.some(({ arrived }) => arrived);
  for (const hop of forward) {
    const { node, packet, out } = hop;
    const topics = [...topicsOn(hop), topic.address(packet.source ?? '')];
    for (const verdict of hop.verdicts.filter(({ action, certain }) => certain && action.endsWith('nat'))) {
      const address = verdict.action === 'snat' ? packet.source : packet.destination;
      const isListening = arrival?.node.listeners?.some(
        ({ port }) => String(port) === packet.destinationPort,
      );
      // A port forward takes traffic for the router's own address. This one takes what was sent to another node.
      const isDiverted =
        network.owners(to).length > 0 &&
        !network.owns(node, to) &&
        !(arrival && network.owns(arrival.node, to));
      const isSound =
        verdict.action === 'snat'
          ? network.owns(node, address ?? '')
          : arrival && !isDiverted && isListening !== false && arrival.node === (meant ?? arrival.node);
      const summary = `${describeVerdict(verdict).replace('the', 'The')} translates ${traffic} to ${address}, ${arrival && isListening ? `which is ${arrival.node.node}` : 'where nothing answers'}.`;
      if (!isSound)
        yield {
          node,
          component: verdict.chain.name,
          kind: 'nat',
          summary,
          weight: 74,
          topics: [...topics, ...(arrival ? [topic.services(arrival.node)] : [])],
        };
    }
    if (
      hop.arrived &&
      meant &&
      meant !== node &&
      isRouter(node) &&
      !hop.verdicts.some(({ action }) => action === 'dnat')
    ) {
      const summary = `No rule forwards ${traffic} to ${meant.node}.`;
      yield { node, component: 'prerouting', kind: 'nat', summary, weight: 76, topics };
    }
    const hasNat = node.firewall?.some(({ type, hook }) => type === 'nat' && hook === 'postrouting');
    const isBorder =
      hop.in?.addresses.some(isPrivate) && out?.addresses.some((address) => !isPrivate(address));
    if (
      out &&
      packet.source &&
      isPrivate(packet.source) &&
      !isAnswered &&
      !isPrivate(packet.destination) &&
      (isBorder || (hop.in && hasNat))
    ) {
      const summary = `The private source address ${packet.source} leaves by ${out.name} without being translated.`;
      yield {
        node,
        component: out.name,
        kind: 'nat',
        summary,
        weight: hasNat ? 78 : 68,
        topics,
        role: arrival || hasNat ? undefined : 'oddity',
      };
    }
  }
}
