import { blocksOf, rowsOf } from '../../shared/text';
import type { FirewallChain, FirewallMatch, FirewallRule } from '../../types/network-state';

const FIELDS: Record<string, FirewallMatch['field']> = {
  '-s': 'source',
  '-d': 'destination',
  '-p': 'protocol',
  '-i': 'inInterface',
  '-o': 'outInterface',
  '--sport': 'sourcePort',
  '--sports': 'sourcePort',
  '--dport': 'destinationPort',
  '--dports': 'destinationPort',
  '--state': 'state',
  '--ctstate': 'state',
};
const PRIORITIES: Record<string, number> = { raw: -300, mangle: -150, filter: 0, security: 50 };
const RULE = /^\[(?<packets>\d+):\d+\] -A (?<chain>\S+) ?(?<rule>.*)/;
const OPTION = /(! )?(--?[a-z][\w-]*)((?: (?:"(?:[^"\\]|\\.)*"|[^-!\s]\S*))*)/g;

function valuesOf(field: FirewallMatch['field'], text: string): string[] {
  if (field.endsWith('Port')) return text.replaceAll(':', '-').split(',');
  return field.endsWith('Interface') ? [text.replace(/\+$/, '*')] : text.toLowerCase().split(',');
}

function parseRule(text: string, packets: number, chains: Map<string, unknown>): FirewallRule {
  const options = [...text.matchAll(OPTION)];
  const jumpAt = options.findIndex(([, , name]) => name === '-j' || name === '-g');
  const matches = options
    .slice(0, jumpAt < 0 ? undefined : jumpAt)
    .filter(([, , name]) => name !== '-m' && name !== '--comment')
    .map(([whole, negated, name = '', value = '']): FirewallMatch => {
      const field = FIELDS[name];
      if (!field) return { field: 'other', values: [whole] };
      return { field, values: valuesOf(field, value.trim()), negated: negated ? true : undefined };
    });
  const target = options[jumpAt]?.[3]?.trim();
  if (target && chains.has(target))
    return { text, action: options[jumpAt]?.[2] === '-g' ? 'goto' : 'jump', target, matches, packets };
  return { text, action: target?.toLowerCase(), target: / --to-\w+ (\S+)/.exec(text)?.[1], matches, packets };
}

/** Reads `iptables-save -c`. */
export function parseIptables(text: string, family: 'ip' | 'ip6'): FirewallChain[] {
  return blocksOf(text, /^\*\w+$/).flatMap((block) => {
    const table = block.slice(1, block.indexOf('\n'));
    const chains = rowsOf(block, /^:(?<name>\S+) (?<policy>\S+)/);
    // A Kubernetes node has thousands of chains, so the rules are sorted into them in one pass.
    const rules = new Map(chains.map(({ name = '' }): [string, FirewallRule[]] => [name, []]));
    for (const { chain = '', rule = '', packets } of rowsOf(block, RULE))
      rules.get(chain)?.push(parseRule(rule, Number(packets), rules));
    return chains.map(({ name = '', policy = '-' }) => ({
      source: 'iptables',
      family,
      table,
      name,
      ...(policy !== '-' && {
        type: table === 'nat' ? 'nat' : 'filter',
        hook: name.toLowerCase(),
        priority: PRIORITIES[table] ?? (name === 'PREROUTING' || name === 'OUTPUT' ? -100 : 100),
        policy: policy.toLowerCase(),
      }),
      rules: rules.get(name) ?? [],
    }));
  });
}
