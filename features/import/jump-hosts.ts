import { checkNodeCount, type Hop, type InventoryEntry, refuseAt } from './inventory';

const MAX_JUMPS = 4;

export interface LinkedEntry extends InventoryEntry {
  /** Null when the file says that there is none. */
  jumpHost?: LinkedEntry | null;
  /** The file mentions this node only as a jump host, so an existing node is not changed. */
  implied?: true;
}

/** Describes a host that the file does not list. Returns undefined if the host cannot be imported. */
export type Describe = (host: string, line: number) => InventoryEntry | undefined;

/** Turns each entry's hops into a link to another entry, adding those that the file only mentions. */
export function linkJumpHosts(listed: InventoryEntry[], describe: Describe): LinkedEntry[] {
  const entries: LinkedEntry[] = [...listed];
  const byName = new Map<string, LinkedEntry>();
  for (const entry of entries) if (entry.address) byName.set(entry.address.toLowerCase(), entry);
  for (const entry of entries)
    for (const alias of entry.aliases ?? []) byName.set(alias.toLowerCase(), entry);
  for (const entry of entries) byName.set(entry.name.toLowerCase(), entry);

  function named(name: string, line: number, make: () => InventoryEntry | undefined): LinkedEntry {
    const known = byName.get(name.toLowerCase());
    if (known) return known;
    const made = make() ?? refuseAt(line, `its jump host ${name} cannot be imported`);
    const entry: LinkedEntry = { ...made, name, aliases: [], implied: true };
    byName.set(name.toLowerCase(), entry);
    checkNodeCount(line, entries.push(entry));
    return entry;
  }

  /** A hop that is reached differently from the host's own entry becomes a separate node. */
  function entryFor(hop: Hop, before: LinkedEntry | undefined, line: number, depth: number): LinkedEntry {
    const own = named(hop.host, line, () => describe(hop.host, line));
    link(own, depth + 1);
    const isOtherPort = hop.port !== undefined && hop.port !== (own.port ?? 22);
    const isOtherWay = before !== undefined && before !== own.jumpHost;
    if (!isOtherPort && !isOtherWay) return own;
    const name = `${own.name}${isOtherPort ? `:${hop.port}` : ''}${isOtherWay ? ` via ${before.name}` : ''}`;
    const changes = {
      address: own.address ?? own.name,
      port: hop.port ?? own.port,
      jumpHost: before ?? own.jumpHost,
    };
    return named(name, line, () => ({ ...own, ...changes }));
  }

  function link(entry: LinkedEntry, depth: number): void {
    const { hops, line } = entry;
    if (!hops || entry.jumpHost !== undefined) return;
    if (depth > MAX_JUMPS || hops.length > MAX_JUMPS) {
      refuseAt(line, `its jump hosts form a loop, or a chain of over ${MAX_JUMPS}`);
    }
    let last: LinkedEntry | undefined;
    for (const hop of hops) {
      // A default for every host, as under `Host *`, is not meant for the jump host itself.
      if (byName.get(hop.host.toLowerCase()) === entry) break;
      last = entryFor(hop, last, line, depth);
    }
    entry.jumpHost = last ?? null;
  }

  for (const entry of listed) link(entry, 0);
  return withoutUnused(entries);
}

function withoutUnused(entries: LinkedEntry[]): LinkedEntry[] {
  const used = new Set(entries.filter(({ implied }) => !implied));
  for (const { jumpHost } of used) if (jumpHost) used.add(jumpHost);
  return [...used];
}
