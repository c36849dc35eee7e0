import type { Db } from './db';

/**
 * Throws if the database's disk is full. Reads and most updates still work then, so they prove nothing. This makes
 * Postgres write a temporary file of about 300 KB, which needs no table, no lock and no special right.
 */
export function requireSpace(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.defer`set local work_mem = '64kB'`;
    await tx.run`select count(*) from generate_series(1, 20000)`;
  });
}
