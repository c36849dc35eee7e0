import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import type { Destination } from './operation';

/** Reserves a node for one call's writes until it is unlocked. Returns false if another call has the lock. */
export async function lockNode(db: Db, callId: number, nodeId: number, holder: string): Promise<boolean> {
  const locked = await db.run`
    insert into node_locks (node_id, call_id, holder) values (${nodeId}, ${callId}, ${holder})
    on conflict (node_id) do update set holder = excluded.holder where node_locks.call_id = excluded.call_id`;
  return locked === 1;
}

export async function unlockNodes(db: Db, callId: number, nodeIds: number[]): Promise<void> {
  await db.run`delete from node_locks where call_id = ${callId} and node_id = any(${nodeIds})`;
}

/** A write to a locked node is refused, not queued, because it was approved for the node's earlier state. */
export async function requireUnlocked(db: Db, callId: number, { id, name }: Destination): Promise<void> {
  const [holder] = await db.prepared
    .column<string>`select holder from node_locks where node_id = ${id} and call_id <> ${callId}`;
  if (holder)
    throw new Refusal('conflict', `${name} is locked by ${holder}, which is under way. Nothing was sent.`);
}
