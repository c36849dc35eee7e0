import { gunzipSync } from 'node:zlib';
import { pathAllows } from '../../core/access/visibility';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Reader, Snapshot, StateChange } from './types';

type Stored = Pick<Snapshot, 'nodeId' | 'node' | 'platform' | 'takenAt'> & { content: Buffer };

/** The latest snapshots of those nodes that have one. */
export async function readSnapshots({ db, actor }: Reader, nodeIds: number[]): Promise<Snapshot[]> {
  const rows = await db.all<Stored>`
    select node_id, name as node, platform, taken_at, content from snapshots join objects on id = node_id
    where node_id = any(${nodeIds}) and content is not null and taken_at is not null
      and ${pathAllows(actor, sql`objects.path`)}
    order by name`;
  return rows.map(({ content, ...node }) => ({ ...JSON.parse(gunzipSync(content).toString()), ...node }));
}

/** Oldest first. */
export function changesSince({ db, actor }: Reader, nodeIds: number[], since: Date): Promise<StateChange[]> {
  return db.all<StateChange>`
    select state_changes.*, name as node, null as by from state_changes join objects on objects.id = node_id
    where node_id = any(${nodeIds}) and first_seen_at > ${since} and ${pathAllows(actor, sql`objects.path`)}
    order by state_changes.id`;
}

/** Asks for snapshots soon, in the background. */
export async function requestSnapshots(tx: Db, nodeIds: number[], reason: string): Promise<void> {
  await tx.run`
    insert into snapshots (node_id, requested_at, reason)
    select id, now(), ${reason} from objects where id = any(${nodeIds}) and class = 'node' order by id
    on conflict (node_id) do update set requested_at = now(), reason = excluded.reason`;
}
