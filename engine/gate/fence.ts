import type { Db } from '../../core/store/db';
import { retryOnDbOutage } from '../../core/store/outage';

/** Well below the time after which another worker takes over. A write that is done sooner never asks. */
const HOLDS_FOR_MS = 2000;

/**
 * For a write that is under way: returns the function that tells whether it may go on. A worker can freeze between
 * two lines and wake after the node was rolled back or repaired, when the rest would do harm that nobody expects.
 */
export function fenceFor(db: Db, entryId: number, claimedAt: number): () => Promise<boolean> {
  let askedAt = claimedAt;
  let mayGoOn = true;
  return async () => {
    // It may also have frozen while it waited for the answer.
    while (mayGoOn && Date.now() - askedAt > HOLDS_FOR_MS) {
      mayGoOn = await retryOnDbOutage(() => {
        askedAt = Date.now();
        return isLatestEntry(db, entryId);
      });
    }
    return mayGoOn;
  };
}

/** Being given up as unknown is no reason to stop: until somebody acts on that, a whole write beats half of one. */
async function isLatestEntry(db: Db, entryId: number): Promise<boolean> {
  const open = await db.first`
    select from ledger own where id = ${entryId} and state in ('sent', 'unknown')
      and not exists (select from ledger where id > own.id and node_id = own.node_id)`;
  return open !== undefined;
}
