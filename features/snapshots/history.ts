import { z } from 'zod';
import { hasRight } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import type { Deletion } from '../../core/estate/keep-history';
import { prune } from '../../core/estate/retention';
import type { Db } from '../../core/store/db';
import { defineSetting } from '../../core/store/settings';
import { allOf, json, sql } from '../../core/store/sql';
import { withAuthors } from './authors';
import type { Reader, StateChange } from './types';

const retention = defineSetting({
  name: 'Snapshots.RetentionDays',
  description: 'Days for which the differences between snapshots are kept',
  schema: z.int().min(1).max(3650),
  default: 90,
});

const MAX_CHANGES = 10_000;

const COLUMNS = sql`state_changes.id, node_id, coalesce(deleted_node || ' (deleted)', name) as node, part, nature, component,
  key, before, after, last_seen_at, first_seen_at, author as by /* The node is not null. */`;

export interface ChangeFilter {
  /** A container stands for the nodes that were deleted from it. */
  nodeIds: number[];
  since: Date;
  until?: Date;
  nature?: StateChange['nature'];
  offset?: number;
  limit?: number;
}

/**
 * Settings before states, and the newest of each first. Configuration lines need the right that backups need. So do
 * LLDP neighbours, which may be hidden nodes: only a reader with that right could ask the node for their names.
 */
export async function findChanges({ db, actor }: Reader, filter: ChangeFilter): Promise<StateChange[]> {
  const { nodeIds, since, until, nature, offset = 0, limit = MAX_CHANGES } = filter;
  const rows = await db.all<StateChange>`
    select ${COLUMNS} from state_changes join objects on objects.id = node_id
    where node_id = any(${nodeIds}) and first_seen_at > ${since} and ${allOf(
      pathAllows(actor, sql`objects.path`),
      until && sql`last_seen_at < ${until}`,
      nature && sql`nature = ${nature}`,
      hasRight(actor, 'use-assistant') ? undefined : sql`part not in ('configuration', 'lldp')`,
    )}
    order by nature, first_seen_at desc, state_changes.id offset ${offset} limit ${limit}`;
  return withAuthors(db, rows);
}

/** Oldest first. */
export async function changesSince(reader: Reader, nodeIds: number[], since: Date): Promise<StateChange[]> {
  return (await findChanges(reader, { nodeIds, since })).sort((a, b) => a.id - b.id);
}

/** Moves the changes of nodes that are about to be deleted to the container above them. */
export async function keepChanges(tx: Db, { objectIds, parentId }: Deletion): Promise<void> {
  const nodeIds = await tx.column<number>`
    select distinct node_id from state_changes where node_id = any(${objectIds})`;
  for (const nodeId of nodeIds) {
    const changes = await tx.all<StateChange>`
      select ${COLUMNS} from state_changes join objects on objects.id = node_id where node_id = ${nodeId}`;
    const authors = (await withAuthors(tx, changes)).map(({ id, by }) => ({ id, by }));
    await tx.run`
      update state_changes set node_id = ${parentId}, deleted_node = coalesce(deleted_node, name), author = found.by
      from jsonb_to_recordset(${json(authors)}) as found(id bigint, by json), objects
      where state_changes.id = found.id and objects.id = ${nodeId}`;
  }
}

export async function pruneHistory(db: Db): Promise<void> {
  await prune(db, sql`state_changes`, retention, (cutoff) => sql`first_seen_at < ${cutoff}`);
  await prune(db, sql`configuration_notices`, retention, (cutoff) => sql`time < ${cutoff}`);
}
