import { Refusal } from '../../../core/common/errors';
import { configOf, type ProviderFields, type ProviderSettings } from './fields';

/** The fields that are sealed. A URL or a proxy address is among them only if it holds a secret. */
export type ProviderSecrets = Partial<Record<'token' | 'url' | 'proxy', string>>;

/** Some gateways take their key in the URL's query, and a proxy's address may hold a login. */
function withoutSecrets(address: string): string {
  const url = URL.parse(address);
  if (!url) return address;
  const secretNames = [...url.searchParams.keys()].filter((name) => name !== 'api-version');
  if (secretNames.length === 0 && !url.username && !url.password) return address;
  for (const name of secretNames) url.searchParams.delete(name);
  return Object.assign(url, { username: '', password: '' }).href;
}

export function splitSecrets({ token, slots: _, ...fields }: ProviderFields): {
  settings: ProviderSettings;
  secrets: ProviderSecrets;
} {
  const settings = { ...fields };
  const secrets: ProviderSecrets = token ? { token } : {};
  for (const field of ['url', 'proxy'] as const) {
    const address = fields[field];
    if (!address) continue;
    settings[field] = withoutSecrets(address);
    if (settings[field] !== address) secrets[field] = address;
  }
  return { settings, secrets };
}

/**
 * A stored key goes only where it went when it was typed. Otherwise an admin who may not read the key could have it
 * sent to a server or a proxy of their own.
 */
export function requireKeysRetyped(name: string, stored: ProviderFields, changes: ProviderFields): void {
  const before = configOf(name, stored);
  const after = configOf(name, { ...stored, ...changes });
  const goesSameWay =
    after.url.href === before.url.href &&
    after.proxy?.origin === before.proxy?.origin &&
    (after.verifySsl || !before.verifySsl);
  if (goesSameWay) return;

  const { secrets } = splitSecrets(stored);
  const kept = (['token', 'url'] as const).find((field) => secrets[field] && changes[field] === undefined);
  if (!kept) return;
  const what = kept === 'token' ? 'the token' : 'the URL with its key';
  throw new Refusal(
    'invalid',
    `${kept}: Enter ${what} again. A stored key is not sent to a changed URL, through another proxy, or without checking the certificate`,
  );
}
