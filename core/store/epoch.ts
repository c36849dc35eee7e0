import { type ClientBase, DatabaseError } from 'pg';
import { FIRST_EPOCH } from '../../temporal/epochs';
import { Refusal } from '../common/errors';
import type { Db } from './db';
import { compileSql, type Sql, sql } from './sql';

const UNDEFINED_TABLE = '42P01';

/** The restore epoch that was current at a time, or the current epoch if the time is null. */
export function epochAt(time: Sql): Sql {
  return sql`coalesce((
    select epoch from restores where restored_at <= coalesce(${time}, 'infinity'::timestamptz) order by id desc limit 1
  ), ${FIRST_EPOCH})`;
}

const CURRENT = sql`select ${epochAt(sql`null`)} as epoch`;

export async function currentEpoch(db: Db): Promise<string> {
  return (await db.one<{ epoch: string }>`${CURRENT}`).epoch;
}

/**
 * Ties a pool to the epoch of its first connection. A restore ends every connection and reuses ids. So this
 * one check on connecting stops an old process from reading or writing, at no cost per query.
 */
export function epochFence(onRestored: (refusal: Refusal) => void): (client: ClientBase) => Promise<void> {
  let own: string | undefined;
  return async (client) => {
    const epoch = await readEpoch(client);
    own ??= epoch;
    if (epoch === own) return;
    const refusal = new Refusal(
      'unavailable',
      'The database was restored from a backup. Start Nocturne again.',
    );
    onRestored(refusal);
    throw refusal;
  };
}

async function readEpoch(client: ClientBase): Promise<string | undefined> {
  try {
    return (await client.query<{ epoch: string }>(compileSql(CURRENT))).rows[0]?.epoch;
  } catch (error) {
    // The migrations have yet to run.
    if (error instanceof DatabaseError && error.code === UNDEFINED_TABLE) return FIRST_EPOCH;
    throw error;
  }
}
