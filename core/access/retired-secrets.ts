import type { Db } from '../store/db';
import { allSecretValues } from './credentials';
import type { Vault } from './vault';

const MAX_RETIRED = 10_000;

/**
 * The stored secrets, and the newest of those that were replaced or deleted in the last year.
 * It also drops the retired rows that add nothing, which can only be told with the key.
 */
export async function presentAndRetiredSecrets(db: Db, vault: Vault): Promise<string[]> {
  const seen = new Set(await db.column<number>`select id from retired_secrets`);
  const values = new Set(await allSecretValues(db, vault));
  const retired = await db.all<{ id: number; secret: Buffer; isRecent: boolean }>`
    select id, secret, retired_at > now() - interval '1 year' as is_recent from retired_secrets order by id desc`;

  const limit = values.size + MAX_RETIRED;
  const needless: number[] = [];
  for (const { id, secret, isRecent } of retired) {
    const before = values.size;
    if (isRecent && before < limit) {
      for (const value of Object.values(vault.open<Record<string, string>>(secret))) values.add(value);
    }
    // A row that came in meanwhile may hold a value that was just read as a present one.
    if (values.size === before && seen.has(id)) needless.push(id);
  }
  if (needless.length > 0) {
    await db.run`
      delete from retired_secrets
      where id in (select id from retired_secrets where id = any(${needless}) for update skip locked)`;
  }
  return [...values];
}
