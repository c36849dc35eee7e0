import type { PartName, Snapshot } from '../snapshots';
import { addressesIn } from './addresses';
import { linesOf } from './configuration';
import { commonest, groupBy } from './network';
import { chainName } from './path/filter';

/** Something that nodes with the same job should have in common. */
interface Trait {
  /** Equal on nodes that have the same trait. */
  name: string;
  value: string;
  /** As in a change: what it is about on this node, and which fact of that. */
  component: string;
  key: string;
}

export interface Disagreement {
  part: PartName;
  trait: Trait;
  /** What most nodes have. Null if they lack it, and undefined if no value is the commonest. */
  usual: string | null | undefined;
  odd: { node: Snapshot; trait?: Trait }[];
}

const PRESENT = 'present';
const OWN_LINE = /^(?:!|#|exit|end$|$|hostname|(?:neighbor \S+ )?description|Building|Current)/;

/** Replaces what every node has its own value for. */
function masked(text: string): string {
  const withoutAddresses = addressesIn(text).reduce(
    (rest, address) => rest.replaceAll(address, address.endsWith('/0') ? address : '<address>'),
    text,
  );
  return withoutAddresses
    .replace(/\b(router bgp|remote-as|local-as|seq) \d+/g, '$1 <number>')
    .replace(/^interface (?!lo)\S+/, 'interface <name>');
}

function fact(component: string, key: string, value: string | number | undefined): Trait[] {
  return value === undefined
    ? []
    : [{ name: `${component} ${key}`.trim(), value: String(value), component, key }];
}

function line(component: string, key: string): Trait {
  return { name: [component, key].filter(Boolean).map(masked).join(' > '), value: PRESENT, component, key };
}

const TRAITS: Partial<Record<PartName, (node: Snapshot) => Trait[] | undefined>> = {
  system: ({ system }) => fact('', 'version', system?.osVersion),
  configuration: (node) =>
    linesOf(node)
      .filter(({ text }) => !OWN_LINE.test(text))
      .map(({ section, text }) => line(section === text ? '' : section, text)),
  interfaces: ({ interfaces }) =>
    interfaces?.flatMap(({ name, mtu, state }) => [...fact(name, 'mtu', mtu), ...fact(name, 'state', state)]),
  qdiscs: ({ qdiscs }) => qdiscs?.map((one) => line(one.interface, `${one.kind} ${one.options}`)),
  rules: ({ rules }) => rules?.map(({ text }) => line('', text)),
  firewall: ({ firewall }) =>
    firewall?.flatMap((chain) => [
      ...fact(chainName(chain), 'policy', chain.policy === 'drop' ? chain.policy : undefined),
      ...chain.rules.map(({ text }) => line(chainName(chain), text)),
    ]),
  sysctls: ({ sysctls = {} }) => Object.entries(sysctls).flatMap(([name, value]) => fact(name, '', value)),
  resolver: ({ resolver }) =>
    Object.entries(resolver ?? {}).flatMap(([key, values]) => fact('', key, values.join(' '))),
  listeners: ({ listeners }) =>
    listeners
      ?.filter(({ port }) => port < 32_768)
      .flatMap(({ protocol, address, port, process }) =>
        fact(`${protocol}/${port}`, '', process ? `${process} on ${masked(address)}` : masked(address)),
      ),
  units: ({ units }) => units?.flatMap(({ name, state }) => fact(name, '', state)),
  daemons: ({ daemons }) =>
    daemons?.flatMap(({ name, stopped }) => fact(name, '', stopped ? 'stopped' : 'running')),
  mounts: ({ mounts }) =>
    mounts?.flatMap(({ path, readOnly }) => fact(path, '', readOnly ? 'read-only' : 'writable')),
  packages: ({ packages }) => packages?.flatMap(({ name = '', version }) => fact(name, 'version', version)),
  files: ({ files }) =>
    files?.flatMap(({ path, mode, owner, hash }) => [
      ...fact(path, 'mode', `${mode} ${owner}`),
      ...fact(path, 'content', hash),
    ]),
};

function* disagreementsIn(part: PartName, nodes: Snapshot[]): Iterable<Disagreement> {
  const traits = nodes.map((node) => ({
    node,
    own: new Map(TRAITS[part]?.(node)?.map((trait) => [trait.name, trait])),
  }));
  for (const [name, trait] of new Map(traits.flatMap(({ own }) => [...own]))) {
    const values = traits.map(({ own }) => own.get(name)?.value ?? null);
    const distinct = new Set(values).size;
    // Of three or more nodes, each has its own value for this, as with a host key.
    if (distinct === 1 || (distinct === nodes.length && distinct > 2)) continue;
    const usual = commonest(values);
    const odd = traits
      .filter((_, index) => values[index] !== usual)
      .map(({ node, own }) => ({ node, trait: own.get(name) }));
    yield { part, trait, usual, odd };
  }
}

/** Where nodes differ, with what the fewest nodes have first. A part is compared among the nodes that gave it. */
export function compare(nodes: Snapshot[]): Disagreement[] {
  return (Object.keys(TRAITS) as PartName[])
    .flatMap((part) => [
      ...disagreementsIn(
        part,
        nodes.filter((node) => node[part] !== undefined),
      ),
    ])
    .sort((one, other) => one.odd.length - other.odd.length);
}

/** Equal for nodes of one platform whose names differ only in their numbers, such as leaf1 and leaf2. */
export function peerKey(name: string, platform: string | null): string {
  return `${platform} ${name.replace(/\d+[a-z]?\b|\d+/g, '#')}`;
}

export function peerGroups(nodes: Snapshot[]): Snapshot[][] {
  return [...groupBy(nodes, ({ node, platform }) => [peerKey(node, platform)]).values()];
}
