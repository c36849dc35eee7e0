import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withTimeout } from '../../core/common/waiting';
import { readSetting } from '../../core/store/settings';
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
export async function beforeWrite(context: SystemContext, target: Target): Promise<void> {
  const { db } = context;
  const take = async (): Promise<void> => {
    const isWanted = await db.first`
      select from snapshots where node_id = ${target.id} and taken_at < now() - interval '10 seconds' and not exists (
        select from ledger where node_id = ${target.id} and sent_at > now() - interval '1 hour' and (
          sent_at > taken_at or call_id in (select call_id from node_locks where node_id = ${target.id})))`;
    if (!isWanted || (await readSetting(db, interval)) === 0) return;
    await (await startSnapshots(context, [target], { quick: true })).get(target.id);
  };
  await withTimeout(WAIT_MS, take().catch(warn));
}

export async function afterWrite({ db }: SystemContext, target: Target): Promise<void> {
  await requestSnapshots(db, [target.id], 'a write').catch(warn);
}

function warn(error: unknown): void {
  log.warn({ reason: messageOf(error) }, 'no snapshot was taken around a write');
}
