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
 * An entry marked `unknown` may continue until a later write goes to the node: a complete write is safer than
 * half of one.
 */
async function isLatestEntry(db: Db, entryId: number): Promise<boolean> {
  const open = await db.first`
    select from ledger own where id = ${entryId} and state in ('sent', 'unknown')
      and not exists (select from ledger where id > own.id and node_id = own.node_id)`;
  return open !== undefined;
}
