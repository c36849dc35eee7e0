import { inGroups } from '../../core/store/batched';
import { Database, type Db } from '../../core/store/db';
import { isOutage } from '../../core/store/outage';
import type { Context } from '../../engine/gate/operation';
import type { InventoryPart } from './part';

interface Save {
  nodeId: number;
  store(tx: Db): Promise<void>;
}

const queues = new WeakMap<Db, (save: Save) => Promise<unknown>>();

/**
 * Runs `store` in a transaction, and one at a time for a node. Saves that are ready together share the transaction, so
 * that a thousand nodes do not cost thousands of commits. If another of them fails, `store` is run again alone.
 */
export async function saveForNode(db: Db, nodeId: number, store: Save['store']): Promise<void> {
  if (!(db instanceof Database)) return saveTogether(db, [{ nodeId, store }]);
  const queue = queues.get(db) ?? inGroups((saves: readonly Save[]) => saveGroup(db, saves));
  queues.set(db, queue);
  await queue({ nodeId, store });
}

async function saveGroup(db: Db, saves: readonly Save[]): Promise<unknown[]> {
  try {
    await saveTogether(db, saves);
    return [...saves];
  } catch (error) {
    if (saves.length === 1 || isOutage(error)) throw error;
    const outcomes: unknown[] = [];
    for (const save of saves) outcomes.push(await saveTogether(db, [save]).catch((own: unknown) => own));
    return outcomes;
  }
}

function saveTogether(db: Db, saves: readonly Save[]): Promise<void> {
  // Every process takes the locks in the same order, so that they do not deadlock.
  const nodeIds = [...new Set(saves.map(({ nodeId }) => nodeId))].sort((a, b) => a - b);
  return db.transaction(async (tx) => {
    await tx.prepared.defer`
      select pg_advisory_xact_lock(hashtextextended('collect ' || id, 0)) from unnest(${nodeIds}::integer[]) as id`;
    const storing = nodeIds.map(async (id) => {
      for (const { nodeId, store } of saves) if (nodeId === id) await store(tx);
    });
    // Nothing may still use the transaction when it is rolled back.
    await Promise.allSettled(storing);
    await Promise.all(storing);
  });
}

export function savePart(
  { db, vault }: Pick<Context, 'db' | 'vault'>,
  nodeId: number,
  part: InventoryPart,
  rows: unknown[],
): Promise<void> {
  return saveForNode(db, nodeId, async (tx) => {
    await part.store(tx, nodeId, rows, vault);
    await tx.prepared.defer`
      insert into collections (node_id, part, collected_at) values (${nodeId}, ${part.name}, now())
      on conflict (node_id, part) do update set attempted_at = now(), collected_at = now(), problem = null`;
  });
}
