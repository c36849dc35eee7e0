import { matchesWildcard } from '../../../core/devices/policy/wildcard';
import { checkNodeCount, type InventoryEntry, type Remarks, refuseAt } from '../inventory';
import { enablesLegacy, hopsOf, hopsOfProxyCommand, inventoryLines, portOf, shellWords } from '../values';

const MAX_WILDCARDS = 1000;
/** Every host is compared with every wildcard, and gets the options of each block that it matches. */
const MAX_STEPS = 2_000_000_000;
const STEPS_FOR_AN_OPTION = 100;
const WILDCARD = /[*?]/;
const USED =
  /^(host|match|include|hostname|port|user|identityfile|proxyjump|proxycommand|kexalgorithms|ciphers|macs|hostkeyalgorithms)$/;

interface Option {
  line: number;
  keyword: string;
  values: string[];
}

interface Block {
  line: number;
  patterns: string[];
  options: Option[];
}

/** Returns an entry for each name on a `Host` line, and a way to describe other hosts that are used as jump hosts. */
export function readSshConfig(
  text: string,
  remarks: Remarks,
): { entries: InventoryEntry[]; describe(host: string, line: number): InventoryEntry | undefined } {
  const blocks = blocksOf(text, remarks);
  const optionsOf = indexBlocks(blocks);
  const describe = (name: string, line: number): InventoryEntry | undefined =>
    entryOf(name, line, optionsOf(name, line), remarks);

  const entries: InventoryEntry[] = [];
  const seen = new Set<string>();
  for (const { line, patterns } of blocks) {
    const byEndpoint = new Map<string, InventoryEntry>();
    for (const name of patterns.filter(isLiteral)) {
      if (seen.has(name.toLowerCase())) continue;
      checkNodeCount(line, seen.add(name.toLowerCase()).size);
      const entry = describe(name, line);
      if (!entry) continue;
      const endpoint = JSON.stringify([entry.address?.toLowerCase(), entry.port, entry.hops]);
      const same = byEndpoint.get(endpoint);
      if (same) same.aliases?.push(name);
      else byEndpoint.set(endpoint, entry);
    }
    for (const entry of byEndpoint.values()) entries.push(entry);
  }
  return { entries, describe };
}

function isLiteral(pattern: string): boolean {
  return !WILDCARD.test(pattern) && !pattern.startsWith('!');
}

function blocksOf(source: string, remarks: Remarks): Block[] {
  const blocks: Block[] = [{ line: 0, patterns: ['*'], options: [] }];
  for (const { line, text } of inventoryLines(source)) {
    if (text === '' || text.startsWith('#')) continue;
    const [start = '', word = ''] =
      /^(\w+)(?:\s*=|\s)\s*/.exec(text) ?? refuseAt(line, 'expected a keyword and a value');
    const keyword = word.toLowerCase();
    if (!USED.test(keyword)) continue;
    const values = shellWords(text.slice(start.length), line);
    if (values.length === 0) refuseAt(line, `${word} has no value`);

    if (keyword === 'host') blocks.push({ line, patterns: values, options: [] });
    else if (keyword === 'match')
      blocks.push({ line, patterns: patternsOfMatch(values, line, remarks), options: [] });
    else if (keyword === 'include') remarks.note(line, 'Include is not followed. Import those files too.');
    else blocks.at(-1)?.options.push({ line, keyword, values });
  }
  return blocks;
}

function patternsOfMatch(criteria: string[], line: number, remarks: Remarks): string[] {
  if (criteria.join().toLowerCase() === 'all') return ['*'];
  remarks.note(line, 'A Match block is not applied');
  return [];
}

/** Returns a function that gives the options for a host. As in ssh, the first value of each option wins. */
function indexBlocks(blocks: Block[]): (host: string, line: number) => Map<string, Option> {
  const byName = new Map<string, Set<Block>>();
  const wildcards: { block: Block; pattern: string }[] = [];
  for (const block of blocks) {
    for (const pattern of block.patterns.map((given) => given.toLowerCase())) {
      if (isLiteral(pattern)) byName.set(pattern, (byName.get(pattern) ?? new Set<Block>()).add(block));
      // The first wildcard is the implicit `*` for the lines above any Host line.
      else if (wildcards.push({ block, pattern }) - 1 > MAX_WILDCARDS) {
        refuseAt(block.line, `a file may hold ${MAX_WILDCARDS} wildcard patterns at most`, 'too-large');
      }
    }
  }
  const wildcardLength = wildcards.reduce((sum, { pattern }) => sum + pattern.length, 0);
  let steps = 0;
  function spend(more: number, line: number): void {
    steps += more;
    if (steps > MAX_STEPS)
      refuseAt(line, 'too many wildcards or options apply to too many hosts. Split the file.', 'too-large');
  }
  return (given, line) => {
    const host = given.toLowerCase();
    spend(wildcardLength * host.length, line);
    const matching = wildcards.filter(({ pattern }) => matchesWildcard(pattern.replace(/^!/, ''), host));
    const applying = new Set([...(byName.get(host) ?? []), ...matching.map(({ block }) => block)]);
    for (const { block, pattern } of matching) if (pattern.startsWith('!')) applying.delete(block);
    const lastFirst = [...applying].flatMap(({ options }) => options).sort((a, b) => b.line - a.line);
    spend((applying.size + lastFirst.length) * STEPS_FOR_AN_OPTION, line);
    // ProxyJump and ProxyCommand count as one option, so the first of them wins.
    return new Map(lastFirst.map((option) => [option.keyword.replace(/^proxy.*/, 'proxy'), option]));
  };
}

function entryOf(
  name: string,
  line: number,
  options: Map<string, Option>,
  remarks: Remarks,
): InventoryEntry | undefined {
  const value = (keyword: string): string | undefined => options.get(keyword)?.values[0];
  const proxy = options.get('proxy');
  const hops =
    proxy?.keyword === 'proxyjump'
      ? hopsOf(proxy.values.join(''))
      : proxy && hopsOfProxyCommand(proxy.values);
  if (proxy && !hops) {
    remarks.note(line, `Left out: the ProxyCommand on line ${proxy.line} is not a plain jump through ssh`);
    return undefined;
  }
  if (value('user') === 'git') {
    remarks.note(line, 'Left out: a Git server');
    return undefined;
  }
  const keyFile = options.get('identityfile');
  if (keyFile) remarks.note(keyFile.line, 'IdentityFile is not read. Store the key as a credential.');
  return {
    line,
    name,
    address: value('hostname')?.replaceAll('%h', name).replaceAll('%%', '%') ?? name,
    port: portOf(value('port')),
    username: value('user'),
    aliases: [],
    hops,
    legacyAlgorithms: enablesLegacy([...options].map(([keyword, { values }]) => [keyword, values.join('')])),
  };
}
