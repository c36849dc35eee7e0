import { isIP, isIPv6, SocketAddress } from 'node:net';
import type { Db } from '../../core/store/db';

const MAX_HOST_LENGTH = 2048;

interface Candidate {
  id: number;
  stem: string;
  /** `name`, `aliases` and `address` are in lower case. */
  name: string;
  aliases: string[];
  address: string;
  archived: boolean;
}

/** Looks up all the texts in one query, and returns a function that maps a text to its node's id. */
export async function matchAlertNodes(
  db: Db,
  texts: string[],
): Promise<(text: string) => number | undefined> {
  const spellings = new Map([...new Set(texts)].map((text) => [text, spellingsOf(text)]));
  const stems = [...new Set([...spellings.values()].flat().map(stemOf))];
  // The class is tested outside the subquery. Otherwise a newly imported table with no statistics is scanned for each
  // stem.
  const candidates = await db.all<Candidate>`
    select stem, node.* from unnest(${stems}::text[]) as stem, lateral (
      select id, lower(name) as name, lower(aliases::text)::text[] as aliases, lower(address) as address,
        archived_at is not null as archived
      from objects where class = 'node' and host_stems(name, aliases, address) @> array[stem]
      offset 0) node`;

  const byStem = new Map(stems.map((stem): [string, Candidate[]] => [stem, []]));
  for (const candidate of candidates) byStem.get(candidate.stem)?.push(candidate);
  const matches = new Map<string, number | undefined>();
  for (const [text, hosts] of spellings) {
    matches.set(text, hosts.map((host) => pick(host, byStem.get(stemOf(host)) ?? [])).find(Boolean));
  }
  return (text) => matches.get(text);
}

/** Returns the whole text, because a node may have any name, and then the host name or address in it. */
function spellingsOf(given: string): string[] {
  if (given.length > MAX_HOST_LENGTH) return [];
  const text = given.toLowerCase();
  if (isIPv6(text)) return [canonical(text)];
  const host = URL.parse(text.includes('://') ? text : `tcp://${text}`)?.hostname;
  return host ? [text, canonical(host.replace(/^\[|\]$|\.$/g, ''))] : [text];
}

function canonical(host: string): string {
  return isIPv6(host)
    ? new SocketAddress({ address: host.replace(/%.*/, ''), family: 'ipv6' }).address
    : host;
}

/** This must match `host_stems` in the database. */
function stemOf(host: string): string {
  return /^[\d.]+$|:/.test(host) ? host : host.replace(/\..*/s, '');
}

/** The first test that any node passes decides. If several pass it, the host is ambiguous and matches none. */
function pick(host: string, candidates: Candidate[]): number | undefined {
  const tests: ((node: Candidate) => boolean)[] = [
    (node) => node.name === host,
    (node) => node.aliases.includes(host),
    (node) => canonical(node.address) === host,
    (node) => !isIP(host) && (host === node.stem || (candidates.length === 1 && !hasDomain(node))),
  ];
  const passed = tests.map((test) => candidates.filter(test)).find((nodes) => nodes.length > 0);
  // An archived node's address may now belong to its replacement.
  const rivals = passed?.length === 1 ? passed : passed?.filter(({ archived }) => !archived);
  return rivals?.length === 1 ? rivals[0]?.id : undefined;
}

/** A node that is known as r1.east.example is not r1.west.example. */
function hasDomain({ stem, name, aliases, address }: Candidate): boolean {
  return [name, address, ...aliases].some((key) => key.startsWith(`${stem}.`));
}
