import type { Bus } from '../../../core/store/bus';
import { followTopic } from '../../../core/store/follow';
import type { Leases } from '../../../core/store/leases';
import { createModels } from '../models';
import type { ProviderConfig } from '../provider-config';
import type { Models } from '../types';
import { loadStoredProviders, type ProviderStore, usableProviders } from './rows';

/** Models that follow the stored providers. A request that has begun ends with the settings that it began with. */
export async function followProviders(
  { bus, leases, ...store }: ProviderStore & { bus: Bus; leases: Leases },
  readOnly: ProviderConfig[],
): Promise<{ models: Models; stop(): Promise<void> }> {
  let current: Models;
  const stop = await followTopic(bus, 'changed:providers', async () => {
    const stored = usableProviders(await loadStoredProviders(store), readOnly);
    current = createModels({ providers: [...readOnly, ...stored] }, leases);
  });
  const models: Models = {
    complete: (choice, request, options) => current.complete(choice, request, options),
    inputLimit: (choice) => current.inputLimit(choice),
    serves: (slot) => current.serves(slot),
    providerOf: (choice) => current.providerOf(choice),
    providers: () => current.providers(),
  };
  return { models, stop };
}
