import type { Vault } from '../../../core/access/vault';
import type { Db } from '../../../core/store/db';
import { json } from '../../../core/store/sql';
import type { ProviderConfig } from '../provider-config';
import { isNamed } from '../routing';
import type { ProviderSummary, Slot } from '../types';
import { configOf, type ProviderFields, type ProviderSettings } from './fields';
import { type ProviderSecrets, splitSecrets } from './secrets';

export interface ProviderStore {
  db: Db;
  vault: Vault;
}

/** Its fields include the secrets. */
export interface StoredProvider {
  name: string;
  fields: ProviderFields & { slots: Slot[] };
}

export async function loadStoredProviders({ db, vault }: ProviderStore): Promise<StoredProvider[]> {
  const rows = await db.all<{
    name: string;
    settings: ProviderSettings;
    slots: Slot[];
    secret: Buffer | null;
  }>`
    select name, settings, slots, secret from providers order by id`;
  return rows.map(({ name, settings, slots, secret }) => ({
    name,
    fields: { ...settings, slots, ...(secret && vault.open<ProviderSecrets>(secret)) },
  }));
}

/** Also takes its slots from the other stored providers. */
export async function saveProvider(
  { db, vault }: ProviderStore,
  { name, fields }: StoredProvider,
): Promise<void> {
  const { settings, secrets } = splitSecrets(fields);
  const secret = Object.keys(secrets).length > 0 ? vault.seal(secrets) : null;
  await db.run`
    update providers set slots = array(select slot from unnest(slots) as slot where slot <> all(${fields.slots}))
    where slots && ${fields.slots}`;
  await db.run`
    insert into providers (name, settings, slots, secret)
    values (${name}, jsonb_strip_nulls(${json(settings)}), ${fields.slots}, ${secret})
    on conflict (lower(name)) do update set settings = excluded.settings, slots = excluded.slots, secret = excluded.secret`;
}

/** The stored providers as they are used. A read-only provider keeps its name and its slots. */
export function usableProviders(
  stored: StoredProvider[],
  readOnly: Pick<ProviderSummary, 'name' | 'slots'>[],
): ProviderConfig[] {
  const isFree = (slot: Slot): boolean => !readOnly.some(({ slots }) => slots.includes(slot));
  return stored
    .filter(({ name }) => !readOnly.some(isNamed(name)))
    .map(({ name, fields }) => ({
      ...configOf(name, { ...fields, slots: fields.slots.filter(isFree) }),
      stored: true,
    }));
}
