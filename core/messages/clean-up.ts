import { z } from 'zod';
import type { Db } from '../store/db';
import { onceEvery } from '../store/once-every';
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
export async function cleanUpMessages(db: Db): Promise<void> {
  await onceEvery(db, 'messages-cleaned', await readSetting(db, cleanupInterval), async (tx) => {
    await tx.run`delete from messages where expires_at <= now()`;
    await tx.run`delete from deliveries where state <> 'queued' and created_at <= now() - ${KEPT_FOR}::interval`;
  });
}
