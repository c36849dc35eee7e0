import type { FirewallChain, FirewallMatch, FirewallRule, Snapshot } from '../../snapshots';
import { contains, isAddress } from '../addresses';

/** A field that is left out is not known, so a rule that tests it may or may not match. */
export type Packet = Partial<Record<Exclude<FirewallMatch['field'], 'other'>, string>>;

export interface Verdict {
  action: 'accept' | 'drop' | 'snat' | 'dnat';
  chain: FirewallChain;
  /** Missing if the chain's policy decided. */
  rule?: FirewallRule;
  /** False if it depends on something that is not known, such as a rate or a packet's size. */
  certain: boolean;
}

const ACTIONS: Record<string, Verdict['action']> = {
  accept: 'accept',
  drop: 'drop',
  reject: 'drop',
  snat: 'snat',
  masquerade: 'snat',
  dnat: 'dnat',
  redirect: 'dnat',
};
const PROTOCOLS: Record<string, string> = { 1: 'icmp', 6: 'tcp', 17: 'udp', 89: 'ospf', ospfigp: 'ospf' };
const MAX_JUMPS = 16;

/** Undefined for a value that is not understood. */
function fits(field: keyof Packet, value: string, actual: string): boolean | undefined {
  if (field === 'sourcePort' || field === 'destinationPort') {
    const [low = Number.NaN, high = low] = value.split('-').map(Number);
    return Number.isNaN(low) ? undefined : Number(actual) >= low && Number(actual) <= high;
  }
  if (field === 'source' || field === 'destination')
    return isAddress(value) ? contains(value, actual) : undefined;
  if (value.endsWith('*')) return actual.startsWith(value.slice(0, -1));
  return (field === 'protocol' ? (PROTOCOLS[value] ?? value) : value) === actual;
}

export function matches(rule: FirewallRule, packet: Packet): 'yes' | 'no' | 'maybe' {
  let certain = true;
  for (const { field, values, negated = false } of rule.matches) {
    const actual = field === 'other' ? undefined : packet[field];
    const results =
      field === 'other' || actual === undefined
        ? [undefined]
        : values.map((value) => fits(field, value, actual));
    if (!results.includes(true) && results.includes(undefined)) certain = false;
    else if (results.includes(true) === negated) return 'no';
  }
  return certain ? 'yes' : 'maybe';
}

/** The verdicts of the rules that may match, in order. */
function* walk(all: FirewallChain[], chain: FirewallChain, packet: Packet, depth = 0): Generator<Verdict> {
  let mayHaveReturned = false;
  for (const rule of chain.rules) {
    const match = matches(rule, packet);
    if (match === 'no') continue;
    const certain = match === 'yes' && !mayHaveReturned;
    const action = ACTIONS[rule.action ?? ''];
    if (action) yield { action, chain, rule, certain };
    if ((rule.action === 'jump' || rule.action === 'goto') && depth < MAX_JUMPS) {
      const next = all.find(
        ({ family, table, name }) => family === chain.family && table === chain.table && name === rule.target,
      );
      for (const verdict of next ? walk(all, next, packet, depth + 1) : [])
        yield { ...verdict, certain: certain && verdict.certain };
    }
    if (rule.action === 'return' || rule.action === 'goto') {
      if (match === 'yes') return;
      mayHaveReturned = true;
    }
  }
}

function verdictOf(all: FirewallChain[], chain: FirewallChain, packet: Packet): Verdict {
  const doubts: Verdict[] = [];
  let last: Verdict = { action: chain.policy === 'drop' ? 'drop' : 'accept', chain, certain: true };
  for (const verdict of walk(all, chain, packet)) {
    if (verdict.certain) {
      last = verdict;
      break;
    }
    doubts.push(verdict);
  }
  const rival = doubts.find(({ action }) => action !== last.action);
  if (!rival) return last;
  return last.action === 'accept' ? rival : { ...last, certain: false };
}

/** The verdict of each of the node's chains at these hooks. */
export function verdictsAt(node: Snapshot, hooks: string[], packet: Packet): Verdict[] {
  const all = node.firewall ?? [];
  const families = ['inet', 'netdev', packet.destination?.includes(':') ? 'ip6' : 'ip'];
  return all
    .filter(({ hook = '', family }) => hooks.includes(hook) && families.includes(family))
    .filter(({ type }) => type !== 'nat' || packet.state !== 'established')
    .map((chain) => {
      const verdict = verdictOf(all, chain, packet);
      // A snapshot does not say which interface a netdev chain is bound to.
      return chain.family === 'netdev' ? { ...verdict, certain: false } : verdict;
    });
}

export function chainName({ family, table, name }: FirewallChain): string {
  return `${family} ${table} ${name}`;
}

export function describeVerdict({ chain, rule }: Verdict): string {
  return rule
    ? `the rule "${rule.text}" in ${chainName(chain)}`
    : `the policy "${chain.policy}" of ${chainName(chain)}`;
}
