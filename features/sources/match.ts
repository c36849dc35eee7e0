import { snmpHolderAt } from '../../core/estate/logins';
import { credentialAt } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { SourceNode } from './snapshot';
import type { SyncedFields } from './synced-fields';

/** A node as it is here. Its site is the name of its container, or null right in the source's own. */
export interface LocalNode extends SyncedFields {
  id: number;
  /** A stored login is sent to its address, or through it. */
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

/** Tells whether a new node in a site, or right in the container, would inherit a login. */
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
 * The node here for each id of the source's. A device that was deleted and entered again has a new id,
 * so a name counts too: that of a node which the source has lost or, with `adopt`, which nobody owns.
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
