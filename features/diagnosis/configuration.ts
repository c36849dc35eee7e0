import type { Snapshot } from '../snapshots';
import { contains, lengthOf } from './addresses';

/** A line of a configuration in the style of IOS, EOS or FRR, with the unindented line that it is under. */
interface Line {
  section: string;
  text: string;
}

const parsed = new WeakMap<Snapshot, Line[]>();

export function linesOf(node: Snapshot): Line[] {
  const known = parsed.get(node);
  if (known) return known;
  let section = '';
  const lines = (node.configuration ?? '').split('\n').map((line) => {
    if (/^\S/.test(line)) section = line.trim();
    return { section, text: line.trim() };
  });
  parsed.set(node, lines);
  return lines;
}

export function linesUnder(node: Snapshot, heading: string): string[] {
  return linesOf(node)
    .filter(({ section, text }) => `${section} `.startsWith(`${heading} `) && text !== section)
    .map(({ text }) => text);
}

/** The lines that apply to a BGP neighbour, with those of its peer group. */
export function neighbourLines(node: Snapshot, peer: string): string[] {
  const about = (name?: string): string[] =>
    linesUnder(node, 'router bgp').filter((text) => text.replace(/^no /, '').startsWith(`neighbor ${name} `));
  const own = about(peer);
  return [...own, ...about(/ peer[- ]group (\S+)/.exec(own.join('\n'))?.[1])];
}

/** The line that decides, and what it decides. Undefined if that cannot be known. */
type Decision = { permits: boolean; line: string; policy: string } | undefined;

function byPrefixList(node: Snapshot, policy: string, prefix: string): Decision {
  const entries = linesOf(node).filter(
    ({ text }) => /^ip(?:v6)? prefix-list (\S+) /.exec(text)?.[1] === policy,
  );
  if (entries.length === 0) return undefined;
  const length = lengthOf(prefix);
  for (const { text } of entries) {
    const [, action, range] = / (permit|deny) (\S+)/.exec(text) ?? [];
    if (!range) continue;
    const [ge, le] = [/ ge (\d+)/.exec(text)?.[1], / le (\d+)/.exec(text)?.[1]];
    const [shortest, longest] = [Number(ge ?? lengthOf(range)), Number(le ?? (ge ? 128 : lengthOf(range)))];
    if (range === 'any' || (contains(range, prefix) && length >= shortest && length <= longest))
      return { permits: action === 'permit', line: text, policy };
  }
  return { permits: false, line: `no entry of prefix-list ${policy} permits it`, policy };
}

function byRouteMap(node: Snapshot, policy: string, prefix: string): Decision {
  const entries = linesOf(node).filter(({ text }) => text.startsWith(`route-map ${policy} `));
  if (entries.length === 0) return { permits: false, line: `route-map ${policy} is not defined`, policy };
  let passedOver: Decision;
  for (const { text: entry } of entries) {
    const tests = linesUnder(node, entry).filter((text) => text.startsWith('match '));
    const results = tests.map((test) =>
      byPrefixList(node, / prefix-list (\S+)/.exec(test)?.[1] ?? '', prefix),
    );
    const failed = results.find((result) => result?.permits === false);
    if (failed) passedOver = entry.includes(' permit ') ? failed : passedOver;
    else if (results.includes(undefined)) return undefined;
    else return { permits: entry.includes(' permit '), line: [entry, ...tests].join(', '), policy };
  }
  return passedOver ?? { permits: false, line: `no entry of route-map ${policy} permits it`, policy };
}

/** What the route map or prefix list that a line applies does with a prefix. */
export function decide(node: Snapshot, line: string, prefix: string): Decision {
  const [, kind, policy = ''] = / (route-map|prefix-list) (\S+)/.exec(line) ?? [];
  if (!kind) return undefined;
  return kind === 'route-map' ? byRouteMap(node, policy, prefix) : byPrefixList(node, policy, prefix);
}

const DEFINITION =
  /^(?:ip |ipv6 |bgp )?(?:route-map|prefix-list|(?:as-path )?access-list|community-list) (?:standard |extended |expanded )?(\S+)/;

/** The name of the policy that a line defines. */
export function policyDefinedBy(line: string): string | undefined {
  return DEFINITION.exec(line)?.[1];
}

/** Whether anything applies the policy, directly or through another. */
export function isApplied(node: Snapshot, policy: string, seen: string[] = []): boolean {
  if (seen.includes(policy)) return false;
  return linesOf(node).some(({ section, text }) => {
    if (!text.split(' ').includes(policy) || text.includes('description ')) return false;
    const user = policyDefinedBy(section);
    return user === undefined || isApplied(node, user, [...seen, policy]);
  });
}
