import type { CauseKind } from '../../engine/loop/causes';
import type { Snapshot } from '../snapshots';
import { addressesIn, hostOf, isRoutable } from './addresses';
import { isRouter, type Network, wordsIn } from './network';
import { type Flow, type TracedFlow, traceFlow } from './path/flow';

const MAX_TEXT_FLOWS = 12;

/** What a person or an alert says is wrong. */
export interface Complaint {
  nodeIds: number[];
  text?: string;
  fromId?: number;
  /** An address, or the name of a node. */
  to?: string;
  port?: number;
}

/** A complaint in terms of the network. */
export interface Symptom {
  /** The nodes that it names, or whose addresses it names. */
  nodes: Set<Snapshot>;
  addresses: string[];
  ports: number[];
  /** Domain names. */
  names: string[];
  words: Set<string>;
  /** The kinds of cause that its wording points to. */
  kinds: Set<CauseKind>;
  /** The traffic that it is about, and the DNS queries that this needs. */
  flows: TracedFlow[];
}

const WORDING: [RegExp, ...CauseKind[]][] = [
  [
    /\b(?:slow|latency|delay|loss|lossy|loses?|lost|jitter|throughput|bandwidth|intermittent|corrupt|rtt)/i,
    'link-quality',
  ],
  [/\b(?:mtu|mss|large|big|fragment|stall|jumbo)/i, 'mtu'],
  [/\b(?:dns|resol(?:v|ution)|nxdomain|servfail|look ?up)/i, 'dns'],
  [/\b(?:dhcp|lease)/i, 'dhcp'],
  [/\b(?:tls|ssl|x509|cert)/i, 'certificate'],
  [/\b(?:403|forbidden|permission|denied|read-only)/i, 'permissions'],
  [/\b(?:disk|space|inode|507|upload|writ(?:e|ing))/i, 'resources', 'permissions'],
  [/\b(?:refused|50[234])\b/i, 'service-down', 'service-config'],
  [/\b(?:404|500)\b/i, 'service-config'],
  [/\b(?:bgp|ospf|adjacenc|neighbou?r|session)/i, 'routing-session'],
  [/\b(?:prefix|detour|suboptimal|asymmetric)/i, 'routing-policy'],
];

export const SERVICE_PORTS: Record<string, number> = {
  https: 443,
  http: 80,
  ssh: 22,
  smtp: 25,
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  redis: 6379,
};

function portsIn(text: string, words: Set<string>): number[] {
  const pattern =
    /(?:\bport[\s"=:]+|\b(?:tcp|udp)[ /]|(?:\.\d+|[a-z][\w-]{0,62}|\]):)(\d{2,5})\b(?![.:]\d)|\b(\d{2,5})\/(?:tcp|udp)/gi;
  const withoutTimes = text.replace(/\d{4}-\d\d-\d\dT[\d:.]+/g, '');
  const stated = [...withoutTimes.matchAll(pattern)].map(([, one, other]) => Number(one ?? other));
  const implied = Object.entries(SERVICE_PORTS).find(([name]) => words.has(name));
  return [...new Set(stated.length > 0 ? stated : implied ? [implied[1]] : [])].filter(
    (port) => port < 65_536,
  );
}

/** The address of a name, as far as snapshots show it. The asker's own hosts file comes first, as it does there. */
export function resolveName(network: Network, name: string, asker?: Snapshot): string | undefined {
  const listed = (node: Snapshot): string | undefined =>
    node.hosts?.find(({ names, address }) => names.includes(name) && isRoutable(address))?.address;
  const node = network.named(name);
  return (
    (asker && listed(asker)) ?? (node && network.addressOf(node)) ?? network.nodes.map(listed).find(Boolean)
  );
}

function nodeAfterFrom(network: Network, text: string): Snapshot | undefined {
  return network.named(/\b(?:from|source|src|client)[\s"=:]+([\w.-]*\w)/i.exec(text)?.[1] ?? '');
}

/** Who asks, and whom. The node after "from" asks, or else the first one that is not a destination. */
function endsOf(
  network: Network,
  text: string,
  named: Snapshot[],
  addresses: string[],
): [Snapshot[], string[]] {
  const afterFrom = nodeAfterFrom(network, text);
  const inOrder = [...new Set([...wordsIn(text).flatMap((word) => network.named(word) ?? []), ...named])];
  const isTarget = (node: Snapshot): boolean => addresses.some((address) => network.owns(node, address));
  const from =
    afterFrom ?? inOrder.find((node) => !isTarget(node)) ?? (inOrder.length > 1 ? inOrder[0] : undefined);
  if (!from) return [[], addresses];
  const stated = addresses.filter((address) => !network.owns(from, address));
  const others = inOrder.filter((node) => node !== from && !isTarget(node));
  if (stated.length > 0) return [afterFrom ? [from] : [from, ...others], stated];
  return [[from], others.flatMap((node) => network.addressOf(node) ?? [])];
}

export function readSymptom(network: Network, complaint: Complaint): Symptom {
  // A link to a runbook or a dashboard is not a part of the fault.
  const text = (complaint.text ?? '').replace(
    /(?:runbook|dashboard|generator)[\w ]{0,40}["=: ]{1,9}https?:\S+/gi,
    '',
  );
  const byId = (id?: number): Snapshot[] => network.nodes.filter(({ nodeId }) => nodeId === id);
  const words = new Set(wordsIn(text));
  const kinds = new Set(WORDING.flatMap(([pattern, ...kinds]) => (pattern.test(text) ? kinds : [])));
  const names = [...words].filter((word) => /^[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}$/.test(word));
  const named = [complaint.fromId, ...complaint.nodeIds].flatMap(byId);
  const ports = complaint.port ? [complaint.port] : portsIn(text, words);

  const mentioned = addressesIn(`${text} ${complaint.to ?? ''}`).filter(isRoutable);
  const asker = byId(complaint.fromId)[0] ?? nodeAfterFrom(network, text) ?? named[0];
  const resolved = [...names, complaint.to ?? ''].flatMap((name) => resolveName(network, name, asker) ?? []);
  const addresses = [...new Set([...mentioned, ...resolved])];
  const [askers, targets] = endsOf(
    network,
    text,
    named,
    addresses.filter((address) => !address.includes('/')),
  );
  const sources = complaint.fromId ? byId(complaint.fromId) : askers;
  const to = complaint.to && (addressesIn(complaint.to)[0] ?? resolveName(network, complaint.to, sources[0]));

  const meant = names.map((name) => network.named(name)).find((node) => node && !sources.includes(node));
  const flows = sources.flatMap((from) =>
    (to ? [to] : targets).map((target): Flow => {
      const asksDns = kinds.has('dns') && from.resolver?.nameservers.includes(target);
      return { from, to: hostOf(target), port: asksDns ? 53 : ports[0], meant };
    }),
  );
  if (kinds.has('dns') || names.length > 0) {
    for (const from of sources.filter((node) => !isRouter(node))) {
      const server = from.resolver?.nameservers.find(isRoutable);
      const isListed = from.hosts?.some((entry) => entry.names.some((name) => names.includes(name)));
      if (server && !isListed) flows.push({ from, to: server, port: 53 });
    }
  }
  const owners = addresses.flatMap((address) => network.owners(address).map(({ node }) => node));
  return {
    nodes: new Set([
      ...named,
      ...sources,
      ...owners,
      ...[...words].flatMap((word) => network.named(word) ?? []),
    ]),
    addresses: [...new Set([...addresses, ...flows.map((flow) => flow.to)])],
    ports,
    names,
    words,
    kinds,
    flows: flows.slice(0, MAX_TEXT_FLOWS).map((flow) => traceFlow(network, flow)),
  };
}
