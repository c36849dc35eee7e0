import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { credentialAt, type EstateNode } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Remarks } from './inventory';
import type { LinkedEntry } from './jump-hosts';
import { isAddress } from './values';

export interface ExistingNode extends EstateNode {
  description: string;
  /** The credential assigned to the node itself. `credentialId` may be inherited. */
  assignedCredentialId: number | null;
  /** The node's own login. The secret is encrypted. */
  username: string | null;
  secret: Buffer | null;
  /** The names of the containers above the node, in lower case. */
  containers: string[];
  /** A jump host that is only mentioned needs read access. Any other node needs the `modify` right. */
  isAllowed: boolean;
}

/** Whether the entry names a container that the node is not below. */
export function isElsewhere(node: ExistingNode | undefined, { containers = [] }: LinkedEntry): boolean {
  return (
    node !== undefined && containers.some((name) => !node.containers.includes(name.trim().toLowerCase()))
  );
}

/** Finds the node for each entry by name. A jump host that is only mentioned may also match by alias or address. */
export async function findExisting(
  db: Db,
  actor: Actor,
  entries: LinkedEntry[],
): Promise<Map<LinkedEntry, ExistingNode>> {
  const mentions = entries.map(({ implied, name }) => (implied ? name : null));
  const rows = await db.all<ExistingNode & { position: number }>`
    /* A node's address is not null. */
    with matched as materialized (
      select position, mention, coalesce(named.id, case when mention is not null then (
        select min(id) from objects
        where class = 'node' and lookup_keys(name, aliases, address) @> array[lower(mention)]
          and ${pathAllows(actor, sql`path`)}
        having count(*) = 1) end) as id
      from unnest(${entries.map(({ name }) => name)}::text[], ${mentions}::text[])
        with ordinality as entry(name, mention, position)
      left join objects named on named.class = 'node' and lower(named.name) = lower(entry.name))
    select position - 1 as position, objects.id, class, objects.name, parent_id, path, aliases, tags, description,
      address, platform, ssh, managed, credential_id as assigned_credential_id, username, secret,
      ${credentialAt(sql`objects.path`)} as credential_id,
      array(select lower(name) from objects above where above.id = any(objects.path)) as containers,
      ${pathAllows(actor, sql`path`, 'modify')} or (mention is not null and ${pathAllows(actor, sql`path`)})
        as is_allowed
    from matched join objects using (id) left join credentials on owner_id = objects.id`;
  return new Map(rows.map((row) => [entries[row.position] as LinkedEntry, row]));
}

/** Leaves out the new nodes that have no address, and whose name cannot serve as one. */
export async function withoutUnreachable(
  db: Db,
  actor: Actor,
  entries: LinkedEntry[],
  remarks: Remarks,
): Promise<LinkedEntry[]> {
  // Keep a jump host, so that the import is refused. The nodes behind it must not be connected to directly.
  const jumpHosts = new Set(entries.map(({ jumpHost }) => jumpHost));
  const doubtful = entries.filter(
    (entry) => !entry.address && !jumpHosts.has(entry) && !isAddress(entry.name),
  );
  const existing = await findExisting(db, actor, doubtful);
  const leftOut = new Set(doubtful.filter((entry) => !existing.has(entry)));
  for (const { line, name } of leftOut) remarks.leaveOutWithoutAddress(line, name);
  return entries.filter((entry) => !leftOut.has(entry));
}
