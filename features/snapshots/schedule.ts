import { credentialAt } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import type { JobContext } from '../../engine/feature';
import { EVERYTHING, type Plan } from '../../temporal/names';
import { findNotices } from './notices';
import { startSnapshots } from './refresh';
import { interval, TURNED_OFF } from './settings';

const BATCH_SIZE = 32;
const CONCURRENT_NODES = 8;
const LOOK_EVERY_MS = 30_000;
/** However often it is asked for, a node is read in the background at most this often. */
const REST_SECONDS = 30;

/** Asks for snapshots soon, in the background. If they are not `urgent`, they wait for the job's next look. */
export async function requestSnapshots(
  tx: Db,
  nodeIds: number[],
  reason: string,
  { urgent = true } = {},
): Promise<void> {
  if (nodeIds.length === 0 || (await readSetting(tx, interval)) === 0) return;
  await tx.prepared.run`
    insert into snapshots (node_id, requested_at, reason)
    select id, now(), ${reason} from objects where id = any(${nodeIds}) and class = 'node' order by id
    on conflict (node_id) do update set requested_at = now(), reason = excluded.reason`;
  if (urgent) await wake(tx, 'snapshots', EVERYTHING);
}

/**
 * A node is due when it was asked for, when a person has closed a terminal on it, and when its interval has passed.
 * The interval differs a little between nodes, which spreads them out. After a failure the wait doubles from five
 * minutes, unless the login was edited.
 */
function findDue(db: Db, hours: number): Promise<{ id: number; name: string; platform: Platform }[]> {
  return db.all`
    select objects.id, objects.name, objects.platform /* The platform is not null. */
    from objects left join snapshots on node_id = objects.id
      join credentials on credentials.id = ${credentialAt(sql`objects.path`)}
    where class = 'node' and managed and archived_at is null and objects.platform is not null
      and not ssh @> '{"consoleServer": true}' and not ${TURNED_OFF}
      and coalesce(attempted_at < now() - make_interval(secs => ${REST_SECONDS}), true)
      and case when failures > 0 then
        credentials.updated_at > attempted_at or requested_at > attempted_at or
        attempted_at < now() - least(interval '5 minutes' * 2 ^ least(failures - 1, 16), make_interval(hours => ${hours}))
      else
        complete_at is null or requested_at is not null or
        complete_at < now() - make_interval(hours => ${hours}) * (1 - (hashint4(objects.id) & 255) / 1024.0) or
        exists (select from terminals where terminals.node_id = objects.id and closed_at > taken_at)
      end
      and not exists (select from terminals where terminals.node_id = objects.id and closed_at is null)
      and not exists (select from ledger where ledger.node_id = objects.id and state = 'sent')
    order by requested_at nulls last, complete_at nulls first limit ${BATCH_SIZE}`;
}

/** One step of the background job. It leaves a node alone while a terminal is open or a write is running there. */
export async function takeDueSnapshots(context: JobContext): Promise<Plan> {
  const { db, signal } = context;
  const hours = await readSetting(db, interval);
  if (hours === 0) return { kind: 'wait' };
  await db.transaction(async (tx) => requestSnapshots(tx, await findNotices(tx), 'a log line'));

  const due = await findDue(db, hours);
  if (due.length > 0) {
    const started = await startSnapshots(context, due, { quick: false, atOnce: CONCURRENT_NODES });
    await Promise.all(started.values());
    signal.throwIfAborted();
  }
  return { kind: 'wait', waitMs: due.length === BATCH_SIZE ? 1 : LOOK_EVERY_MS };
}
