import type { Slot } from './types';

/** Letter case does not matter in a provider's name. */
export function isNamed(name: string | null | undefined): (provider: { name: string }) => boolean {
  return (provider) => provider.name.toLowerCase() === name?.toLowerCase();
}

/** A slot that no provider has is served by the default provider. `guard` falls back to `fast` only. */
export function servingProvider<Provider extends { slots: Slot[] }>(
  providers: Provider[],
  slot: Slot,
): Provider | undefined {
  const owner = (wanted: Slot): Provider | undefined => providers.find(({ slots }) => slots.includes(wanted));
  return owner(slot) ?? owner(slot === 'guard' ? 'fast' : 'default');
}
