import { snmpHolderAt } from '../../core/estate/logins';
import { credentialAt } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { SourceNode } from './snapshot';
import type { SyncedFields } from './synced-fields';

/** A node as Nocturne has it. `site` is its container's name, or null if it is directly in the source's container. */
export interface LocalNode extends SyncedFields {
  id: number;
  /** A stored login is sent to this node, or through it as a jump host. */
  carriesLogin: boolean;
  sourceId: number | null;
  externalId: string | null;
  synced: SyncedFields | null;
  wasManaged: boolean | null;
  archived: boolean;
}

function hasLoginAt(path: Sql): Sql {
  return sql`(${credentialAt(path)} is not null or ${snmpHolderAt(path)} is not null)`;
}

/** Returns a test of whether a new node would inherit a login, in a site or directly in the container. */
export async function loadLoginTest(db: Db, containerId: number): Promise<(site: string | null) => boolean> {
  const sites = await db.column<string | null>`
    select case when id <> ${containerId} then lower(name) end from objects
    where (id = ${containerId} or (parent_id = ${containerId} and class = 'container')) and ${hasLoginAt(sql`objects.path`)}`;
  const withLogin = new Set(sites);
  return (site) => withLogin.has(null) || withLogin.has(site?.toLowerCase() ?? null);
}

export function loadNodes(db: Db, containerId: number): Promise<LocalNode[]> {
  return db.all<LocalNode>`
    select objects.id, objects.name, objects.address, objects.platform, objects.tags, objects.managed,
      case when parent.id <> ${containerId} then parent.name end as site,
      objects.archived_at is not null as archived, source_id, external_id, synced, was_managed,
      ${hasLoginAt(sql`objects.path`)}
        or objects.id in (select (ssh ->> 'jumpHostId')::integer from objects where ssh ? 'jumpHostId')
        as carries_login
    from objects join objects parent on parent.id = objects.parent_id
    left join source_nodes on node_id = objects.id
    where objects.class = 'node' order by objects.id`;
}

/**
 * Finds the local node for each of the source's ids. A device that was deleted and added again has a new id, so names
 * are matched too: with nodes that the source no longer lists or, with `adopt`, nodes that no source owns.
 */
export function matchSourceNodes(
  listed: SourceNode[],
  locals: LocalNode[],
  { sourceId, adopt }: { sourceId: number; adopt: boolean },
): Map<string, LocalNode> {
  const listedIds = new Set(listed.map(({ id }) => id));
  const matches = new Map<string, LocalNode>();
  const free = new Map<string, LocalNode>();
  for (const local of locals) {
    const isOwn = local.sourceId === sourceId;
    if (isOwn && local.externalId && listedIds.has(local.externalId)) matches.set(local.externalId, local);
    else if (isOwn || (adopt && local.sourceId === null)) {
      free.set((local.synced ?? local).name.toLowerCase(), local);
    }
  }
  for (const { id, name } of listed) {
    const key = name.trim().toLowerCase();
    const local = free.get(key);
    if (!local || matches.has(id)) continue;
    matches.set(id, local);
    free.delete(key);
  }
  return matches;
}
