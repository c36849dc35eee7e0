import type { LocalNode } from './match';
import type { Notes } from './report';
import type { SourceNode } from './snapshot';
import { type SyncedFields, wantedFields } from './synced-fields';

const MAX_TAGS = 64;
const SIMPLE_FIELDS = ['name', 'address', 'platform', 'site', 'managed'] as const;
type SimpleField = (typeof SIMPLE_FIELDS)[number];

/** What the sync will do with one node that the source lists. */
export interface NodeSyncOutcome {
  externalId: string;
  /** Absent for a new node. */
  local?: LocalNode;
  fields: SyncedFields;
  /** The values that the source set. The next sync compares with them to find local edits. */
  synced: SyncedFields;
  details: string[];
}

export interface Comparison {
  outcomes: NodeSyncOutcome[];
  /** The changes that need an admin's confirmation, whether or not it was given. */
  risky: string[];
}

interface Comparer {
  notes: Notes;
  confirmed: boolean;
  inheritsLogin(site: string | null): boolean;
  risky: string[];
  takenNames: Set<string>;
}

/** Has no side effects. Unless `confirmed` is set, the outcomes leave out risky changes. */
export function compare(
  listed: SourceNode[],
  locals: LocalNode[],
  matches: Map<string, LocalNode>,
  options: Pick<Comparer, 'notes' | 'confirmed' | 'inheritsLogin'>,
): Comparison {
  const takenNames = new Set(locals.map(({ name }) => name.toLowerCase()));
  const comparer: Comparer = { ...options, risky: [], takenNames };
  const outcomes = listed.flatMap((node) => {
    const wanted = wantedFields(node, options.notes);
    const local = matches.get(node.id);
    const outcome = wanted && (local ? merge(comparer, local, wanted) : create(comparer, wanted));
    return outcome ? { ...outcome, externalId: node.id } : [];
  });
  return { outcomes, risky: comparer.risky };
}

type Planned = Omit<NodeSyncOutcome, 'externalId'>;

function create(comparer: Comparer, wanted: SyncedFields): Planned | undefined {
  const { name, address, platform, site, tags } = wanted;
  if (!address) return void comparer.notes.add('Skipped: it has no primary address', name);
  if (!takeName(comparer, name)) return void comparer.notes.add('Skipped: another node has its name', name);
  // Whoever can add a device to the source chooses where that login would be sent.
  if (comparer.inheritsLogin(site) && !hold(comparer, `${name}: add at ${address}, with an inherited login`))
    return undefined;
  const details = [address, platform, site, ...tags].filter((detail) => detail !== null);
  return { fields: wanted, synced: wanted, details };
}

function takeName({ takenNames }: Comparer, name: string): boolean {
  if (takenNames.has(name.toLowerCase())) return false;
  takenNames.add(name.toLowerCase());
  return true;
}

/** A field is updated from the source only while it still has the value that the source last set. */
function merge(comparer: Comparer, local: LocalNode, wanted: SyncedFields): Planned {
  const { name, address, platform, site, tags } = local;
  const current: SyncedFields = { name, address, platform, site, tags, managed: managedOf(local) };
  const last = local.synced ?? { ...current, tags: [] };
  const fields = { ...current, tags: mergeTags(tags, last.tags, wanted.tags) };
  const synced = { ...last, tags: wanted.tags };
  const details = [
    ...fields.tags.filter((tag) => !tags.includes(tag)).map((tag) => `+${tag}`),
    ...tags.filter((tag) => !fields.tags.includes(tag)).map((tag) => `-${tag}`),
  ];

  for (const field of SIMPLE_FIELDS) {
    const value = wanted[field];
    if (value === null) continue;
    if (!isSame(field, current[field], value)) {
      const change = `${field}: ${current[field] ?? 'none'} → ${value}`;
      if (!isSame(field, current[field], last[field])) {
        comparer.notes.add(
          `Kept: the ${field === 'managed' ? 'managed flag' : field} that was set here`,
          name,
        );
        continue;
      }
      if (!mayChange(comparer, local, field, wanted, change)) continue;
      Object.assign(fields, { [field]: value });
      details.push(change);
    }
    Object.assign(synced, { [field]: value });
  }
  return { local, fields, synced, details };
}

/** Archiving clears the managed flag, which does not count as a local edit. */
function managedOf({ archived, wasManaged, managed }: LocalNode): boolean {
  return archived ? (wasManaged ?? true) : managed;
}

function isSame(field: SimpleField, one: unknown, other: unknown): boolean {
  if (field === 'name' || typeof one !== 'string' || typeof other !== 'string') return one === other;
  return one.toLowerCase() === other.toLowerCase();
}

function mayChange(
  comparer: Comparer,
  local: LocalNode,
  field: SimpleField,
  wanted: SyncedFields,
  change: string,
): boolean {
  const isNewName = field === 'name' && wanted.name.toLowerCase() !== local.name.toLowerCase();
  if (isNewName && !takeName(comparer, wanted.name)) {
    comparer.notes.add('Not renamed: another node has its new name', local.name);
    return false;
  }
  return !isRisky(local, field, wanted) || hold(comparer, `${local.name}: ${change}`);
}

/** Records a change that needs an admin's confirmation, and returns whether it was confirmed. */
function hold({ risky, confirmed }: Comparer, change: string): boolean {
  risky.push(change);
  return confirmed;
}

/** These fields decide where a login is sent, which command policy applies, and who has rights on the node. */
function isRisky(local: LocalNode, field: SimpleField, wanted: SyncedFields): boolean {
  if (field === 'site') return true;
  if (!local.carriesLogin) return false;
  // A new name at the old address would send one device's commands to another.
  if (field === 'name') return !isSame('address', (local.synced ?? local).address, wanted.address);
  return field === 'address' || (field === 'platform' && local.platform !== null);
}

/** Only the source's own tags are added and removed. A tag that was removed locally is not added again. */
function mergeTags(current: string[], last: string[], wanted: string[]): string[] {
  const kept = current.filter((tag) => wanted.includes(tag) || !last.includes(tag));
  const known = new Set(
    [...kept, ...last.filter((tag) => wanted.includes(tag))].map((tag) => tag.toLowerCase()),
  );
  return [...kept, ...wanted.filter((tag) => !known.has(tag.toLowerCase()))].slice(0, MAX_TAGS);
}
