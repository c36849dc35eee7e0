import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withTimeout } from '../../core/common/waiting';
import { readSetting } from '../../core/store/settings';
import { idsOf } from '../../engine/gate/checks';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import type { Target } from '../../engine/gate/operation';
import { startSnapshots } from './refresh';
import { requestSnapshots } from './schedule';
import { interval } from './settings';

const log = logger('snapshots');
const WAIT_MS = 3000;

/**
 * The snapshot before a write keeps earlier changes from being blamed on it. One that is late or fails does not
 * hold the write up, and the later steps of a change do not wait at all.
 */
export async function beforeWrite(context: SystemContext, ...targets: Target[]): Promise<void> {
  const { db } = context;
  const take = async (): Promise<void> => {
    const oldIds = await db.prepared.column<number>`
      select node_id from snapshots
      where node_id = any(${idsOf(targets)}) and taken_at < now() - interval '10 seconds' and not exists (
        select from ledger where ledger.node_id = snapshots.node_id and sent_at > now() - interval '1 hour' and (
          sent_at > taken_at or call_id in (select call_id from node_locks where node_locks.node_id = snapshots.node_id)))`;
    if (oldIds.length === 0 || (await readSetting(db, interval)) === 0) return;
    const wanted = targets.filter(({ id }) => oldIds.includes(id));
    await Promise.all((await startSnapshots(context, wanted, { quick: true })).values());
  };
  await withTimeout(WAIT_MS, take().catch(warn));
}

export async function afterWrite({ db }: SystemContext, target: Target): Promise<void> {
  // Snapshots that started at once would compete with the later waves of a write to many nodes.
  await requestSnapshots(db, [target.id], 'a write', { urgent: target.wave === undefined }).catch(warn);
}

function warn(error: unknown): void {
  log.warn({ reason: messageOf(error) }, 'no snapshot was taken around a write');
}
