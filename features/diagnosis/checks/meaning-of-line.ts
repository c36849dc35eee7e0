import type { CauseKind } from '../../../engine/loop/causes';
import { addressesIn, hostOf } from '../addresses';
import { isApplied, policyDefinedBy } from '../configuration';
import { topic } from '../finding';
import { type Reading, WEIGHT, weightOfPrefixes } from './difference';

const COSMETIC =
  /^(?:no )?(?:!|#|exit|end$|(?:neighbor \S+ )?description|.*\bremark\b|banner|log|bgp log-|debug|snmp|agentx|ntp|clock|hostname|domainname|service |frr |line |alias|username|set (?:system (?:syslog|ntp|login|host-name)|snmp|.* description ))/;
const ON_INTERFACE: [RegExp, CauseKind][] = [
  [/shutdown|disable/, 'link-down'],
  [/ospf cost/, 'routing-policy'],
  [/ospf|isis|bfd/, 'routing-session'],
  [/mtu|mss/, 'mtu'],
  [/access-group|filter/, 'firewall'],
  [/\bnat\b/, 'nat'],
  [/helper|dhcp/, 'dhcp'],
  [/speed|duplex|service-policy/, 'link-quality'],
];
const ROUTING_POLICY =
  /\b(?:network|redistribute|aggregate-address|route-map|prefix-list|filter-list|distribute-list|maximum-paths|default-originate|default-information|distance|next-hop-self|route-reflector-client|allowas-in|weight|range|max-metric|requires-policy|policy-options)\b/;
const ELSEWHERE: [RegExp, CauseKind][] = [
  [/forwarding|ip routing/, 'kernel-setting'],
  [/\bnat\b/, 'nat'],
  [/access-list|firewall/, 'firewall'],
  [/dhcp/, 'dhcp'],
  [/name-server|dns/, 'dns'],
  [/vlan/, 'addressing'],
];

/** What a line of a device's configuration could do. */
export const meaningOfLine: Reading = ({ component: section, key: line, after }, node, evidence) => {
  const whole = `${section} ${line}`.trim();
  const addresses = addressesIn(line);
  const meaning = (kind: CauseKind, component: string, weight: number, topics: string[] = []) => ({
    kind,
    component,
    weight,
    topics,
  });
  if (COSMETIC.test(line) || line.startsWith('address-family'))
    return meaning('other', section || line, WEIGHT.harmless);

  const port = /^(?:set )?interfaces? (\S+)/.exec(whole)?.[1];
  if (port) {
    const kind = ON_INTERFACE.find(([pattern]) => pattern.test(line))?.[1] ?? 'addressing';
    const isExtra =
      section === '' ||
      (after !== null && addresses.length > 0 && weightOfPrefixes(addresses, evidence) < WEIGHT.likely);
    const topics = [topic.port(node, port), ...addresses.map((address) => topic.address(hostOf(address)))];
    return meaning(
      kind,
      port,
      line === `interface ${port}`
        ? WEIGHT.harmless
        : isExtra
          ? WEIGHT.unrelated
          : kind === 'routing-policy'
            ? WEIGHT.possible - 8
            : WEIGHT.likely - 6,
      topics,
    );
  }
  const [prefix] = addresses;
  if (prefix && /^ip(?:v6)? route | static route /.test(line))
    return meaning('static-route', prefix, weightOfPrefixes([prefix], evidence), [topic.address(prefix)]);

  const policy = policyDefinedBy(whole);
  if (policy) {
    const kind = whole.includes('access-list') && node.platform !== 'frr' ? 'firewall' : 'routing-policy';
    const weight =
      isApplied(node, policy) || after === null
        ? Math.max(weightOfPrefixes(addresses, evidence), WEIGHT.possible)
        : WEIGHT.harmless;
    return meaning(kind, policy, weight, [topic.routing(node)]);
  }
  const protocol = /^(?:router|set protocols) (bgp|ospf)/.exec(whole)?.[1] as 'bgp' | 'ospf' | undefined;
  if (!protocol) {
    const kind = ROUTING_POLICY.test(line)
      ? 'routing-policy'
      : ELSEWHERE.find(([pattern]) => pattern.test(whole))?.[1];
    return meaning(
      kind ?? 'other',
      line,
      kind ? WEIGHT.possible : WEIGHT.unrelated + 6,
      kind === 'routing-policy' ? [topic.routing(node)] : [],
    );
  }
  const peer = /\b(?:neighbor|passive-interface) (\S+)/.exec(line)?.[1];
  if (ROUTING_POLICY.test(line) && !/ area /.test(line)) {
    const applied = /\b(?:route-map|prefix-list|filter-list) (\S+)/.exec(line)?.[1];
    const weight = peer || !prefix ? WEIGHT.possible + 8 : weightOfPrefixes([prefix], evidence);
    return meaning('routing-policy', applied ?? peer ?? prefix ?? line, weight, [
      topic.routing(node),
      ...(prefix && !peer ? [topic.address(prefix)] : []),
    ]);
  }
  const near = prefix && !peer ? evidence.network.portTowards(node, hostOf(prefix))?.name : undefined;
  const topics = peer
    ? [topic.address(peer), topic.port(node, peer)]
    : [topic.protocol(node, protocol), ...(near ? [topic.port(node, near)] : [])];
  return meaning('routing-session', peer ?? near ?? line, WEIGHT.possible, topics);
};
