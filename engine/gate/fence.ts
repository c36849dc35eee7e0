import { setTimeout as sleep } from 'node:timers/promises';
import type { Db } from '../../core/store/db';
import { retryOnDbOutage } from '../../core/store/outage';

/** Well below the time after which another worker takes over. A faster write needs no check at all. */
const CHECK_VALID_MS = 2000;

/**
 * Returns a function that checks whether a write in progress may continue. A worker can freeze between two
 * lines and resume after the node was rolled back or repaired. Sending the remaining lines would then do
 * harm.
 */
export function fenceFor(db: Db, entryId: number, claimedAt: number): () => Promise<boolean> {
  let checkedAt = claimedAt;
  let mayContinue = true;
  return async () => {
    // Loop, because the worker may also freeze while it waits for the query.
    while (mayContinue && Date.now() - checkedAt > CHECK_VALID_MS) {
      mayContinue = await retryOnDbOutage(() => {
        checkedAt = Date.now();
        return isLatestEntry(db, entryId);
      });
    }
    return mayContinue;
  };
}

/**
 * Stops the senders of these entries, in case they are only frozen, and waits until their last check has expired.
 * What is read from the node afterwards cannot be overtaken by the rest of these writes.
 */
export async function fenceEntries(db: Db, entryIds: number[]): Promise<void> {
  const ages = await db.column<number>`
    update ledger set fenced_at = coalesce(fenced_at, clock_timestamp()) where id = any(${entryIds})
    returning (extract(epoch from clock_timestamp() - fenced_at) * 1000)::bigint /* Its fenced_at is not null. */`;
  const waitMs = CHECK_VALID_MS - Math.min(...ages);
  if (waitMs > 0) await sleep(waitMs);
}

/**
 * An entry marked `unknown` may continue until a later write goes to the node: a complete write is safer than
 * half of one.
 */
async function isLatestEntry(db: Db, entryId: number): Promise<boolean> {
  const open = await db.first`
    select from ledger own where id = ${entryId} and state in ('sent', 'unknown') and fenced_at is null
      and not exists (select from ledger where id > own.id and node_id = own.node_id)`;
  return open !== undefined;
}
