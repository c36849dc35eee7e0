import type { CauseKind } from '../../../engine/loop/causes';
import { type PartName, RULE_ORDER, type Snapshot } from '../../snapshots';
import { addressesIn, contains, hostOf } from '../addresses';
import { topic } from '../finding';
import { chainName, matches } from '../path/filter';
import type { Evidence } from './check';
import { type Difference, type Meaning, type Reading, textOf, WEIGHT, weightOfPrefixes } from './difference';
import { meaningOfFile } from './meaning-of-file';
import { meaningOfLine } from './meaning-of-line';

const PORT_KINDS: Record<string, CauseKind> = { mtu: 'mtu', admin: 'link-down' };

const port: Reading = ({ component, key, before, after }, node, evidence) => {
  const known = evidence.network.port(node, component);
  const [old, now] = [addressesIn(before ?? ''), addressesIn(after ?? '')];
  const lost = old.filter((address) => !now.includes(address));
  const gained = now.filter((address) => !old.includes(address));
  const onlyAdds = before === null || after === 'up' || (key === 'addresses' && lost.length === 0);
  const isUsed = gained.some((own) => evidence.symptom.addresses.some((address) => contains(own, address)));
  const weight = onlyAdds && !isUsed ? WEIGHT.unrelated : WEIGHT.likely - 6;
  const names = [component, known?.master, known?.parent, key === 'master' && before];
  return {
    kind: PORT_KINDS[key] ?? 'addressing',
    component,
    weight: key === 'description' ? WEIGHT.harmless : weight,
    topics: [
      ...names.flatMap((name) => (name ? topic.port(node, name) : [])),
      ...[...lost, ...gained].map((address) => topic.address(hostOf(address))),
    ],
  };
};

const firewall: Reading = (difference, node, evidence) => {
  const { component, key, after } = difference;
  const text = textOf(difference);
  const rulesIn = (order: string | null): string => order?.split('; ').sort().join() ?? '';
  if (key === RULE_ORDER && rulesIn(difference.before) !== rulesIn(after)) return undefined;
  const chain = node.firewall?.find((one) => chainName(one) === component);
  const rule = chain?.rules.find((one) => one.text === key);
  const kind =
    chain?.type === 'nat' || /\b(?:masquerade|[sd]?nat|redirect)\b/i.test(text)
      ? 'nat'
      : /maxseg|mss/i.test(text)
        ? 'mtu'
        : 'firewall';
  const blocks = /\b(?:drop|reject)\b/i.test(key === 'policy' ? (after ?? '') : key);
  const mayHarm =
    kind !== 'firewall' ||
    (after === null ? /\baccept\b/i.test(key) : blocks || /\b(?:jump|goto|set)\b/.test(key));
  const hops = evidence.symptom.flows
    .flatMap(({ forward, back }) => [...forward, ...back])
    .filter((hop) => hop.node === node);
  const mayMatch = hops.some(({ packet }) => !rule || matches(rule, packet) !== 'no');
  const topics = [
    ...addressesIn(key).map(topic.address),
    ...(/\b(?:179|bgp)\b/.test(key) ? [topic.protocol(node, 'bgp')] : []),
    ...(/\b(?:89|ospf\w*)\b/.test(key) ? [topic.protocol(node, 'ospf')] : []),
    ...(/\b(?:6[78]|bootp[sc])\b/.test(key) ? [topic.dhcp] : []),
  ];
  const weight = !mayHarm
    ? WEIGHT.harmless
    : mayMatch || rule?.packets
      ? WEIGHT.likely
      : rule
        ? WEIGHT.unrelated
        : WEIGHT.possible;
  return { kind, component: chain?.name ?? component, topics, weight };
};

const HARMFUL_SYSCTL =
  /forward|rp_filter|arp_|icmp_|disable_ipv6|ttl|port_range|conntrack_max|mtu|accept_local/;

const sysctl: Reading = ({ component: name, before }, node) => {
  if (before === null) return undefined;
  const where = /\.conf\.(.+)\.\w+$/.exec(name)?.[1] ?? 'all';
  const topics = (node.interfaces ?? [])
    .filter((one) => where === 'all' || one.name === where)
    .map((one) => topic.port(node, one.name));
  return {
    kind: 'kernel-setting',
    component: name,
    topics,
    weight: HARMFUL_SYSCTL.test(name) ? WEIGHT.possible + 6 : WEIGHT.unrelated - 4,
  };
};

function route(kind: CauseKind): Reading {
  return (difference, _, evidence) => {
    const addresses = addressesIn(
      difference.part === 'rules' ? textOf(difference) : `${difference.component} ${difference.key}`,
    );
    return {
      kind,
      component: addresses[0] ?? difference.component,
      topics: addresses.map(topic.address),
      weight: weightOfPrefixes(addresses, evidence),
    };
  };
}

/** A program or a port that is gone. One that is new harms nothing. */
const program: Reading = ({ part, component, before, after }, node) => {
  if (before === null || /^(?:active|running)/.test(after ?? '')) return undefined;
  const name = /^(\S+) on /.exec(before)?.[1] ?? component.replace(/\.service$/, '');
  const routing = /^(bgp|ospf)d$/.exec(name)?.[1] as 'bgp' | 'ospf' | undefined;
  const topics = [
    topic.services(node),
    ...(routing ? [topic.protocol(node, routing)] : []),
    ...(/\b67\b|dhcp/.test(component) ? [topic.dhcp] : []),
  ];
  return {
    kind: 'service-down',
    component: name,
    topics,
    weight: part === 'daemons' ? WEIGHT.possible + 8 : WEIGHT.likely,
  };
};

function onHost(kind: CauseKind, weight: number, component?: string): Reading {
  return (difference, node) => ({
    kind,
    component: component ?? difference.component,
    topics: [topic.services(node)],
    weight,
  });
}

const READINGS: Partial<Record<PartName, Reading>> = {
  configuration: meaningOfLine,
  interfaces: port,
  qdiscs: (difference, node) => ({
    kind: 'link-quality',
    component: difference.component,
    topics: [topic.port(node, difference.component)],
    weight:
      difference.after !== null && /netem|tbf|htb|fifo|police|ingress|clsact/.test(textOf(difference))
        ? WEIGHT.likely
        : WEIGHT.unrelated,
  }),
  routes: route('static-route'),
  rules: route('static-route'),
  arp: route('addressing'),
  firewall,
  sysctls: sysctl,
  resolver: (difference, node, evidence) =>
    onHost('dns', difference.key === 'nameservers' ? WEIGHT.likely : WEIGHT.possible - 6, '/etc/resolv.conf')(
      difference,
      node,
      evidence,
    ),
  hosts: (difference, node, { symptom }) => {
    const isMentioned = textOf(difference)
      .split(' ')
      .some((word) => symptom.words.has(word));
    return {
      kind: 'dns',
      component: '/etc/hosts',
      topics: [topic.services(node)],
      weight: isMentioned ? WEIGHT.likely : WEIGHT.unrelated,
    };
  },
  listeners: program,
  units: program,
  daemons: program,
  mounts: (difference, node, evidence) =>
    difference.after === 'read-only'
      ? onHost('permissions', WEIGHT.likely)(difference, node, evidence)
      : undefined,
  packages: onHost('service-config', WEIGHT.unrelated + 6),
  system: onHost('other', WEIGHT.unrelated + 6, 'system'),
  files: meaningOfFile,
  certificates: onHost('certificate', WEIGHT.likely),
};

/** Undefined for a difference that other checks judge better from the state as it is now. */
export function meaningOf(difference: Difference, node: Snapshot, evidence: Evidence): Meaning | undefined {
  return READINGS[difference.part]?.(difference, node, evidence);
}
