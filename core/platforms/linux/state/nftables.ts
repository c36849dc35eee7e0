import { createHash } from 'node:crypto';
import { numberIn } from '../../shared/state';
import { blocksOf, linesOf } from '../../shared/text';
import type { FirewallChain, FirewallMatch, FirewallRule } from '../../types/network-state';

const PRIORITIES: Record<string, number> = {
  raw: -300,
  mangle: -150,
  dstnat: -100,
  security: 50,
  srcnat: 100,
};
const BASE_CHAIN = /^type (\S+) hook (\S+) .*?priority ([a-z]*) ?([-+]? ?\d*);(?: policy (\w+);)?/;

const FIELDS: [RegExp, FirewallMatch['field']][] = [
  [/^ip6? saddr/, 'source'],
  [/^ip6? daddr/, 'destination'],
  [/^(?:ip protocol|ip6 nexthdr|meta l4proto)/, 'protocol'],
  [/^(?:tcp|udp|th) sport/, 'sourcePort'],
  [/^(?:tcp|udp|th) dport/, 'destinationPort'],
  [/^(?:meta )?iif(?:name)?/, 'inInterface'],
  [/^(?:meta )?oif(?:name)?/, 'outInterface'],
  [/^ct state/, 'state'],
];
/** A comparison with one value, a list or a set. A mask, a concatenation or a map is not understood. */
const COMPARISON = /^ (!= )?(\{[^}]*\}|(?!v?map\b)[\w"@:][^ ]*)(?: |$)(?![.&] )/;
const VERDICT =
  /(?:^| )(accept|drop|reject|return|jump|goto|snat|dnat|masquerade|redirect|queue|notrack)(?: (.*))?$/;
const NO_CONDITION =
  /(?:^| )(?:counter(?: name \S+)?|comment "[^"]*"|log(?: (?:prefix "[^"]*"|(?:level|flags|group) \S+))*)(?= |$)/g;

const MAX_LIST_LENGTH = 400;

type Sets = Map<string, string[]>;

const itemsOf = (list: string): string[] => list.match(/[^\s{},"]+/g) ?? [];

function parseMatches(text: string, sets: Sets): FirewallMatch[] {
  const matches: FirewallMatch[] = [];
  const unknown: string[] = [];
  for (let rest = text; rest !== ''; ) {
    const protocol = /^(tcp|udp|icmp|icmpv6) /.exec(rest)?.[1];
    if (protocol) matches.push({ field: 'protocol', values: [protocol] });
    const [pattern, field] = FIELDS.find(([start]) => start.test(rest)) ?? [];
    const afterName = pattern ? rest.replace(pattern, '') : '';
    const [comparison, negated, value = ''] = COMPARISON.exec(afterName) ?? [];
    const values = value.startsWith('@') ? sets.get(value.slice(1)) : itemsOf(value);
    if (field && comparison && values && unknown.at(-1) !== '.') {
      matches.push({ field, values, negated: negated ? true : undefined });
      rest = afterName.slice(comparison.length);
    } else {
      const [word = ''] = rest.split(' ', 1);
      unknown.push(word);
      rest = rest.slice(word.length + 1);
    }
  }
  return unknown.length > 0 ? [...matches, { field: 'other', values: [unknown.join(' ')] }] : matches;
}

function parseRule(line: string, sets: Sets): FirewallRule {
  const text = line.replace(/(?<=\bcounter) packets \d+ bytes \d+| used \d+ \w*bytes/g, '');
  const bare = text.replace(NO_CONDITION, '').trim();
  const verdict = bare.includes('vmap') ? null : VERDICT.exec(bare);
  const [, action, rest = ''] = verdict ?? [];
  return {
    text,
    action,
    target: action === 'jump' || action === 'goto' ? rest : /\bto (\S+)/.exec(rest)?.[1],
    matches: parseMatches(bare.slice(0, verdict?.index), sets),
    packets: numberIn(/\bcounter packets (\d+)/.exec(line)?.[1]),
  };
}

/** Sets that fill by themselves are left out, so a rule that uses one is not understood. */
function setsIn(blocks: string[]): Sets {
  const fixed = blocks.filter((block) => /^\tset /.test(block) && !/\b(?:dynamic|timeout)\b/.test(block));
  return new Map(
    fixed.map((block) => [
      block.split(' ')[1] ?? '',
      itemsOf(/elements = (\{[^}]*\})/.exec(block)?.[1] ?? ''),
    ]),
  );
}

/**
 * A long line is cut, and a rule would lose its verdict. So a long list in a rule gets the name of a set that is not
 * known, which changes when the list does.
 */
function withoutLongLists(text: string): string {
  return text.replace(/(?<!elements = )\{[^{}\n]*\}/g, (list) =>
    list.length > MAX_LIST_LENGTH
      ? `@long-list-${createHash('sha256').update(list).digest('hex').slice(0, 8)}`
      : list,
  );
}

/** Reads `nft list ruleset`. Its JSON form lacks the text of a rule, which people and models need. */
export function parseNftables(text: string): FirewallChain[] {
  return blocksOf(withoutLongLists(text), /^table /).flatMap((tableText) => {
    const [, family = '', table = ''] = tableText.split(' ', 3);
    const blocks = blocksOf(tableText, /^\t\w.*\{$/);
    const sets = setsIn(blocks);
    return blocks
      .filter((block) => block.startsWith('\tchain '))
      .map((block): FirewallChain => {
        const lines = linesOf(block)
          .filter((line) => /^\t\t(?!comment )/.test(line))
          .map((line) => line.trim());
        const [base, type, hook, named = '', offset = '', policy] = BASE_CHAIN.exec(lines[0] ?? '') ?? [];
        return {
          source: 'nftables',
          family,
          table,
          name: block.split(' ')[1] ?? '',
          type,
          hook,
          priority: base ? (PRIORITIES[named] ?? 0) + Number(offset.replace(' ', '')) : undefined,
          policy,
          rules: lines.slice(base ? 1 : 0).map((line) => parseRule(line, sets)),
        };
      });
  });
}
