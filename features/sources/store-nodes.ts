import { isDeepStrictEqual } from 'node:util';
import { keepingHostKeys } from '../../core/devices/host-keys';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import type { EstateObject } from '../../core/estate/objects';
import { forgetReachability } from '../../core/estate/reachability';
import type { Db } from '../../core/store/db';
import { json, type Sql, sql } from '../../core/store/sql';
import { Containers, type InventoryEntry, planAll, Remarks, writeImport } from '../import';
import type { NodeSyncOutcome } from './compare';

const MANY_NODES = 100;

type Stored = NodeSyncOutcome & { id: number };

/** The importer adds nodes and sets addresses and platforms. The other steps do what an import never does to a node. */
export async function storeNodes(
  editor: ObjectEditor,
  sourceId: number,
  container: EstateObject,
  outcomes: NodeSyncOutcome[],
): Promise<void> {
  const { db } = editor;
  const containers = new Containers(editor, container);
  const touched = outcomes.filter(needsStoring);
  const steps = await planAll(editor, touched.map(entryOf), containers, new Remarks(), {});
  const reroutedIds = steps.filter(({ existing, rerouted }) => existing && rerouted).map(({ id }) => id);
  await keepingHostKeys(db, reroutedIds, () => writeImport(editor, steps));
  // The statements that follow would otherwise be planned for the old size.
  if (steps.filter(({ existing }) => !existing).length >= MANY_NODES) await db.run`analyze objects`;

  const stored = steps.map(({ id }, index) => ({ ...(touched[index] as NodeSyncOutcome), id }));
  await renameAndTag(db, stored);
  await move(db, containers, stored);
  await setManaged(db, stored);
  await recordOwnership(db, sourceId, stored);
}

function needsStoring({ local, externalId, synced, details }: NodeSyncOutcome): boolean {
  if (!local || details.length > 0 || local.wasManaged !== null) return true;
  return local.externalId !== externalId || !isDeepStrictEqual(local.synced, synced);
}

/** The importer finds a node by its current name. */
function entryOf({ local, fields }: NodeSyncOutcome, index: number): InventoryEntry {
  return {
    line: index + 1,
    name: (local ?? fields).name,
    address: fields.address ?? undefined,
    platform: fields.platform ?? undefined,
    ...(!local && { tags: fields.tags, containers: fields.site ? [fields.site] : [] }),
  };
}

async function renameAndTag(db: Db, stored: Stored[]): Promise<void> {
  const rows = stored.flatMap(({ id, local, fields: { name, tags } }) => (local ? { id, name, tags } : []));
  await db.run`
    update objects set name = given.name, tags = given.tags
    from jsonb_to_recordset(${json(rows)}) as given(id integer, name text, tags text[])
    where objects.id = given.id and (objects.name, objects.tags) <> (given.name, given.tags)`;
}

async function move(db: Db, containers: Containers, stored: Stored[]): Promise<void> {
  const moves: { id: number; path: number[] }[] = [];
  for (const { id, local, fields } of stored) {
    if (!local || !fields.site || fields.site === local.site) continue;
    moves.push({
      id,
      path: (await containers.of({ line: 0, name: fields.name, containers: [fields.site] })).path,
    });
  }
  await db.run`
    update objects set
      path = moved.path || objects.path[array_position(objects.path, moved.id):],
      parent_id = case objects.id when moved.id then moved.path[cardinality(moved.path)] else parent_id end
    from jsonb_to_recordset(${json(moves)}) as moved(id integer, path integer[])
    where objects.path @> array[moved.id]`;
}

/** In an unmanaged container, an active node stays unmanaged. */
async function setManaged(db: Db, stored: Stored[]): Promise<void> {
  const changed = stored.filter(
    ({ local, fields }) => local?.archived || fields.managed !== (local?.managed ?? true),
  );
  const idsOf = (managed: boolean): number[] =>
    changed.filter(({ fields }) => fields.managed === managed).map(({ id }) => id);
  for (const managed of [true, false]) {
    await db.run`
      update objects set archived_at = null, managed = ${managed} and (
        select above.managed from objects above where above.id = any(objects.path) and above.class = 'container'
        order by cardinality(above.path) desc limit 1)
      where ${withInterfaces(idsOf(managed))}`;
  }
  await forgetReachability(db, sql`objects.id = any(${idsOf(false)})`);
}

function withInterfaces(nodeIds: number[]): Sql {
  return sql`(id = any(${nodeIds}) or parent_id = any(${nodeIds}))`;
}

async function recordOwnership(db: Db, sourceId: number, stored: Stored[]): Promise<void> {
  const rows = stored.map(({ id, externalId, synced }) => ({ id, externalId, synced }));
  await db.run`
    insert into source_nodes (source_id, node_id, external_id, synced)
    select ${sourceId}, * from jsonb_to_recordset(${json(rows)}) as given(id integer, "externalId" text, synced jsonb)
    on conflict (node_id) do update set external_id = excluded.external_id, synced = excluded.synced, was_managed = null`;
}

export async function archiveNodes(db: Db, nodeIds: number[]): Promise<void> {
  await db.run`
    update source_nodes set was_managed = managed from objects where id = node_id and id = any(${nodeIds})`;
  await db.run`update objects set managed = false, archived_at = now() where ${withInterfaces(nodeIds)}`;
  await forgetReachability(db, sql`objects.id = any(${nodeIds})`);
}
