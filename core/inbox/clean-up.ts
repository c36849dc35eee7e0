import { z } from 'zod';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { KEPT_FOR } from './post';

const cleanupInterval = defineSetting({
  name: 'AI.MessageCleanupInterval',
  description: 'Seconds between deletions of expired messages. They are hidden as soon as they expire',
  schema: z
    .int()
    .min(1)
    .max(7 * 86_400),
  default: 3600,
});

/** Deletes expired messages and old deliveries, unless that was done within the interval. */
export function cleanUpMessages(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    const due = await tx.run`
      insert into installation (name, value) values ('messages-cleaned', now())
      on conflict (name) do update set value = excluded.value
      where installation.value::timestamptz <= now() - make_interval(secs => ${await readSetting(tx, cleanupInterval)})`;
    if (!due) return;
    await tx.run`delete from messages where expires_at <= now()`;
    await tx.run`delete from deliveries where state <> 'queued' and created_at <= now() - ${KEPT_FOR}::interval`;
  });
}
