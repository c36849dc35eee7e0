import { publish } from './bus';
import type { Db } from './db';
import { OUTBOX_TOPIC } from './outbox';

export const WORKER_BEAT_MS = 10_000;

/** Records that a worker can reach Temporal, so that the API needs no Temporal connection of its own. */
export async function announceWorker(db: Db): Promise<void> {
  await db.run`
    insert into installation (name, value) values ('worker-seen', now())
    on conflict (name) do update set value = excluded.value`;
  // Outbox entries that a dead worker had taken return without a notification, so send one here.
  await publish(db, OUTBOX_TOPIC);
}

export async function isWorkerPresent(db: Db): Promise<boolean> {
  const [present] = await db.column<boolean>`
    select value::timestamptz > now() - make_interval(secs => ${(3 * WORKER_BEAT_MS) / 1000})
    from installation where name = 'worker-seen'`;
  return present ?? false;
}
