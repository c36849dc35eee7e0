import type { Db } from '../store/db';
import { allSecretValues } from './credentials';
import type { Vault } from './vault';

const MAX_RETIRED = 10_000;

/**
 * Returns the stored secrets, and the newest of the secrets that were replaced or deleted in the last year.
 * It also deletes retired rows that hold only duplicates, which cannot be recognised without the key.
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
    // Keep rows that were added meanwhile: their value may have just been read as a current secret.
    if (values.size === before && seen.has(id)) needless.push(id);
  }
  if (needless.length > 0) {
    await db.run`
      delete from retired_secrets
      where id in (select id from retired_secrets where id = any(${needless}) for update skip locked)`;
  }
  return [...values];
}
