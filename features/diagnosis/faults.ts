import { LRUCache } from 'lru-cache';
import { MONITORED } from '../../core/estate/monitored';
import type { ObjectRef } from '../../core/estate/objects';
import type { Fault } from '../../core/estate/overview';
import { visibleIn } from '../inventory';
import { type Reader, readSnapshots } from '../snapshots';
import { STATE_CHECKS } from './checks';
import { Network } from './network';
import { rankSuspects } from './rank';
import { MAX_NODES } from './scope';
import { readSymptom } from './symptom';

/** An effect that nothing explains, such as a BGP session that is down, has at least this score. */
const FAULT_FROM = 50;

/** The console asks often, and the answer changes only with a new snapshot. */
const recent = new LRUCache<string, Fault[]>({ max: 50, ttl: 60_000 });

/** What is wrong in the stored snapshots. Of many nodes, it looks at those that changed last. */
export async function faultsSeen(reader: Reader, scope: ObjectRef | undefined): Promise<Fault[]> {
  const { db, actor } = reader;
  const rows = await db.all<{ nodeId: number; takenAt: Date | null; monitored: boolean | null }>`
    select node_id, taken_at, ${MONITORED} as monitored from snapshots join objects on objects.id = node_id
    where taken_at is not null and ${await visibleIn(db, actor, scope)}
    order by (select max(first_seen_at) from state_changes where node_id = objects.id) desc nulls last, node_id
    limit ${MAX_NODES}`;
  const key = JSON.stringify([actor, rows]);
  const known = recent.get(key);
  if (known) return known;

  const network = new Network(
    await readSnapshots(
      reader,
      rows.map(({ nodeId }) => nodeId),
    ),
  );
  const symptom = readSymptom(network, { nodeIds: [] });
  const faults = rankSuspects({ network, symptom, changes: [], since: new Date() }, STATE_CHECKS)
    .filter(
      ({ nodeId, score }) =>
        score >= FAULT_FROM && rows.some((row) => row.nodeId === nodeId && row.monitored),
    )
    .flatMap(({ nodeId: objectId, node: object, summary }) => {
      const seenAt = rows.find(({ nodeId }) => nodeId === objectId)?.takenAt;
      return seenAt ? { objectId, object, summary, seenAt } : [];
    });
  recent.set(key, faults);
  return faults;
}
