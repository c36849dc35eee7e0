import { isDeepStrictEqual } from 'node:util';
import { hasRight } from '../../core/access/actor';
import type { Login } from '../../core/access/credentials';
import { type ObjectEditor, routeOf } from '../../core/estate/edit-objects';
import { objectChanges } from '../../core/estate/object-input';
import type { EstateObject, SshSettings } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import { type ExistingNode, isElsewhere } from './existing';
import type { Remarks } from './inventory';
import type { LinkedEntry } from './jump-hosts';

/** The columns that an import sets. */
interface Row {
  address: string;
  platform: Platform | null;
  aliases: string[];
  tags: string[];
  description: string;
  ssh: SshSettings;
  assignedCredentialId: number | null;
}

/** What the import will do with one entry. */
export interface ImportStep {
  entry: LinkedEntry;
  id: number;
  /** Exactly one of `existing` and `parent` is set. */
  existing?: ExistingNode;
  parent?: EstateObject;
  /** The container that an existing node moves to. */
  destination?: EstateObject;
  row: Row;
  /** A login that replaces the node's current login. */
  login?: Login;
  rerouted: boolean;
  /** The fields of an existing node that differ. */
  changes: string[];
}

export interface Planner extends ObjectEditor {
  remarks: Remarks;
  /** For nodes without a login of their own. */
  credential?: { id: number; username: string };
  idOf(entry: LinkedEntry): number;
}

const BLANK = { platform: null, aliases: [], tags: [], description: '', ssh: {}, assignedCredentialId: null };
const FIELDS = ['address', 'platform', 'aliases', 'tags', 'description', 'ssh'] as const;

/** Values that the file does not give are kept. Aliases and tags are added to the node's existing ones. */
export async function planImport(
  planner: Planner,
  entry: LinkedEntry,
  place: Pick<ImportStep, 'existing' | 'parent' | 'destination'>,
): Promise<ImportStep> {
  const { existing } = place;
  const step = { entry, id: planner.idOf(entry), ...place };
  if (existing && entry.implied) return { ...step, row: existing, rerouted: false, changes: [] };

  const before: Row = existing ?? { ...BLANK, address: entry.name };
  const row: Row = {
    address: entry.address ?? before.address,
    platform: entry.platform ?? before.platform,
    aliases: union(before.aliases, entry.aliases),
    tags: union(before.tags, entry.tags),
    description: entry.description ? await planner.redact(entry.description) : before.description,
    ssh: sshOf(planner, entry, before.ssh),
    assignedCredentialId: before.assignedCredentialId,
  };
  const rerouted = !existing || routeOf(before.address, before.ssh) !== routeOf(row.address, row.ssh);
  const given = loginOf(planner, entry, place);
  const login = given && changedLogin(planner, given, existing, rerouted || row.platform !== before.platform);
  if (!given && !existing?.secret && planner.credential) row.assignedCredentialId = planner.credential.id;
  check(planner.remarks, entry, row);
  if (!place.destination && isElsewhere(existing, entry))
    planner.remarks.note(
      entry.line,
      'The node exists in another container, and is not moved unless you ask for that',
    );

  const changes: string[] = FIELDS.filter((field) => !isDeepStrictEqual(before[field], row[field]));
  if (login || row.assignedCredentialId !== before.assignedCredentialId) changes.push('login');
  if (place.destination) changes.push('container');
  return { ...step, row, login, rerouted, changes: existing ? changes : [] };
}

function union(current: string[], added: string[] = []): string[] {
  const labels = new Map(current.map((label) => [label.toLowerCase(), label]));
  for (const label of added) if (!labels.has(label.toLowerCase())) labels.set(label.toLowerCase(), label);
  return [...labels.values()];
}

function sshOf(
  { idOf }: Planner,
  { port, legacyAlgorithms, jumpHost }: LinkedEntry,
  current: SshSettings,
): SshSettings {
  const ssh = { ...current };
  if (port !== undefined) ssh.port = port;
  if (legacyAlgorithms) ssh.legacyAlgorithms = true;
  if (jumpHost) ssh.jumpHostId = idOf(jumpHost);
  if (jumpHost === null) delete ssh.jumpHostId;
  return ssh;
}

function loginOf(
  { remarks, credential }: Planner,
  { line, username, password, enablePassword }: LinkedEntry,
  { existing, parent }: Pick<ImportStep, 'existing' | 'parent'>,
): Login | undefined {
  if (username && password) return { username, password, ...(enablePassword && { enablePassword }) };
  if (password || enablePassword) {
    remarks.note(line, 'A password is not stored without both a user name and a login password');
  }
  if (username && credential && username !== credential.username) {
    remarks.note(line, `The credential logs in as ${credential.username}, not as ${username}`);
  } else if (username && !credential && !(existing ?? parent)?.credentialId) {
    remarks.note(line, `User ${username} has no password or key here. Give these nodes a stored credential.`);
  }
  return undefined;
}

/** Stored secrets that the file does not give are kept, unless a non-admin changes where or how they are used. */
function changedLogin(
  { vault, actor }: Planner,
  given: Login,
  existing: ExistingNode | undefined,
  isRepurposed: boolean,
): Login | undefined {
  if (!existing?.secret?.length || existing.username !== given.username) return given;
  if (isRepurposed && !hasRight(actor, 'administer')) return given;
  const stored = { ...vault.open<Partial<Login>>(existing.secret), username: given.username };
  const merged = { ...stored, ...given };
  return isDeepStrictEqual(stored, merged) ? undefined : merged;
}

function check(remarks: Remarks, entry: LinkedEntry, row: Row): void {
  const { address, aliases, tags } = row;
  for (const { path, message } of objectChanges.safeParse({ address, aliases, tags }).error?.issues ?? []) {
    const field = path[0] === 'address' ? 'there is no address, so the name' : `${String(path[0])}:`;
    remarks.problem(entry.line, `${field} ${message}`);
  }
}
