import { CREDENTIALS_TOPIC } from '../../../core/access/credentials';
import { Refusal, requireFound } from '../../../core/common/errors';
import { publish } from '../../../core/store/bus';
import type { Db } from '../../../core/store/db';
import { retryProvidersNow } from '../../loop/outages';
import { isNamed } from '../routing';
import type { Models, ProviderSummary, Slot } from '../types';
import { type ProviderFields, validConfigOf } from './fields';
import { loadStoredProviders, type ProviderStore, type StoredProvider, saveProvider } from './rows';
import { requireKeysRetyped } from './secrets';

type EditContext = ProviderStore & { models: Models };

interface KnownProviders {
  readOnly: ProviderSummary[];
  stored: StoredProvider[];
}

/** Reads the rows, because this process may not have heard of the latest change yet. */
export async function loadKnownProviders(context: EditContext): Promise<KnownProviders> {
  const readOnly = context.models.providers().filter((provider) => provider.readOnly);
  return { readOnly, stored: await loadStoredProviders(context) };
}

async function lockKnownProviders(context: EditContext): Promise<KnownProviders> {
  await context.db.serialize('providers');
  return loadKnownProviders(context);
}

export function refuseReadOnly({ readOnly }: KnownProviders, name: string): void {
  if (!readOnly.some(isNamed(name))) return;
  throw new Refusal(
    'conflict',
    `name: The provider ${name} comes from the config file or the environment, and can be changed only there`,
  );
}

/** A provider's fields after the changes. A null removes a field. */
export function withChanges(provider: StoredProvider, changes: ProviderFields): StoredProvider {
  const { name, fields } = provider;
  requireKeysRetyped(name, fields, changes);
  return { name, fields: { ...fields, ...changes, slots: changes.slots ?? fields.slots } };
}

export async function createProvider(
  context: EditContext,
  name: string,
  fields: ProviderFields,
): Promise<StoredProvider> {
  const known = await lockKnownProviders(context);
  refuseReadOnly(known, name);
  if (known.stored.some(isNamed(name)))
    throw new Refusal('conflict', `name: A provider named ${name} already exists`);
  const slots: Slot[] = fields.slots ?? (othersHaveDefault(known, name) ? [] : ['default']);
  return checkAndSave(context, known, { name, fields: { ...fields, slots } });
}

export async function updateProvider(
  context: EditContext,
  name: string,
  changes: ProviderFields,
): Promise<StoredProvider> {
  const known = await lockKnownProviders(context);
  refuseReadOnly(known, name);
  const provider = requireFound(known.stored.find(isNamed(name)), `Provider ${name}`);
  return checkAndSave(context, known, withChanges(provider, changes));
}

export async function deleteProvider(context: EditContext, name: string): Promise<void> {
  const known = await lockKnownProviders(context);
  const found = known.stored.find(isNamed(name));
  if (!found) refuseReadOnly(known, name);
  const provider = requireFound(found, `Provider ${name}`);
  const others = known.stored.filter((other) => other !== provider);

  const dependent = others.find(({ fields }) => isNamed(fields.fallback)(provider));
  if (dependent) {
    throw new Refusal('conflict', `${provider.name} is the fallback of ${dependent.name}. Change that first`);
  }
  if (others.length > 0 && provider.fields.slots.includes('default') && !othersHaveDefault(known, name)) {
    throw new Refusal('conflict', `${provider.name} has the default slot. Give it to another provider first`);
  }
  await context.db.run`delete from providers where name = ${provider.name}`;
  await afterChange(context.db, [...known.readOnly, ...others]);
}

async function checkAndSave(
  context: EditContext,
  known: KnownProviders,
  provider: StoredProvider,
): Promise<StoredProvider> {
  const { name, fields } = provider;
  const { slots, fallback } = validConfigOf(name, fields);
  const others = [...known.readOnly, ...known.stored].filter((other) => !isNamed(name)(other));
  if (fallback && !others.some(isNamed(fallback))) {
    throw new Refusal('invalid', 'fallback: Fallback must be the name of one other provider');
  }
  for (const other of known.readOnly) {
    const taken = slots.find((slot) => other.slots.includes(slot));
    if (!taken) continue;
    throw new Refusal(
      'conflict',
      `slots: The config file or the environment gives the ${taken} slot to ${other.name}`,
    );
  }
  if (!slots.includes('default') && !othersHaveDefault(known, name)) {
    throw new Refusal('invalid', 'slots: One provider must have the default slot');
  }

  const saved = { name, fields: { ...fields, slots } };
  await saveProvider(context, saved);
  await afterChange(context.db, [...others, saved]);
  return saved;
}

function othersHaveDefault({ readOnly, stored }: KnownProviders, name: string): boolean {
  const others = stored.filter((other) => !isNamed(name)(other)).map(({ fields }) => fields);
  return [...readOnly, ...others].some(({ slots }) => slots.includes('default'));
}

async function afterChange(tx: Db, providers: { name: string }[]): Promise<void> {
  await publish(tx, CREDENTIALS_TOPIC);
  await retryProvidersNow(
    tx,
    providers.map(({ name }) => name),
  );
}
