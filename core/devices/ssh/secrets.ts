import { LRUCache } from 'lru-cache';
import type { ParsedKey } from 'ssh2';
import { openCredential } from '../../access/credentials';
import { parsePrivateKey } from '../../access/private-keys';
import type { Vault } from '../../access/vault';
import { messageOf, Refusal } from '../../common/errors';
import type { Db } from '../../store/db';
import { accountOf } from '../refusals';
import type { SshRoute } from '../routes';

export interface Secrets {
  account: string;
  password?: string;
  key?: ParsedKey;
  /** For enable and for sudo. */
  enablePassword?: string;
}

async function openSecrets(db: Db, vault: Vault, { id, username }: SshRoute['credential']): Promise<Secrets> {
  const credential = await openCredential(db, vault, id);
  const { password, enablePassword, privateKey, passphrase } = credential;
  const account = accountOf(vault, credential);
  if (!privateKey) return { account, password, enablePassword };
  try {
    return { account, password, enablePassword, key: parsePrivateKey(privateKey, passphrase) };
  } catch (error) {
    throw new Refusal('invalid', `The private key of ${username} cannot be read: ${messageOf(error)}`);
  }
}

/** Opens each version of a credential once: undoing a key's passphrase is slow by design. */
export function cachedSecrets(db: Db, vault: Vault): (route: SshRoute) => Promise<Secrets> {
  const cache = new LRUCache<string, Secrets, SshRoute>({
    max: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: (_name, _stale, { context }) => openSecrets(db, vault, context.credential),
  });
  return (route) =>
    cache.forceFetch(`${route.credential.id} ${route.credential.version}`, { context: route });
}
