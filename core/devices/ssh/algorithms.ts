import type { Algorithms, KexAlgorithm, ServerHostKeyAlgorithm } from 'ssh2';

/**
 * The cheapest algorithms come first. Group exchange is last, because Node checks the server's prime on the
 * event loop.
 */
const KEY_EXCHANGES: KexAlgorithm[] = [
  'curve25519-sha256',
  'curve25519-sha256@libssh.org',
  'ecdh-sha2-nistp256',
  'ecdh-sha2-nistp384',
  'ecdh-sha2-nistp521',
  'diffie-hellman-group14-sha256',
  'diffie-hellman-group16-sha512',
  'diffie-hellman-group18-sha512',
  'diffie-hellman-group-exchange-sha256',
];

const HOST_KEYS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

const LEGACY: Algorithms = {
  kex: [
    ...KEY_EXCHANGES,
    'diffie-hellman-group14-sha1',
    'diffie-hellman-group-exchange-sha1',
    'diffie-hellman-group1-sha1',
  ],
  cipher: { append: ['aes128-cbc', 'aes192-cbc', 'aes256-cbc', '3des-cbc'], prepend: [], remove: [] },
  hmac: { append: ['hmac-sha1-96', 'hmac-md5', 'hmac-md5-96'], prepend: [], remove: [] },
};

function keyTypeOf(algorithm: ServerHostKeyAlgorithm): string {
  return algorithm.startsWith('rsa-') ? 'ssh-rsa' : algorithm;
}

/** The pinned type of host key comes first, so a server that gains a better key does not look changed. */
export function algorithmsFor(legacy: boolean, pinnedKeyType: string | undefined): Algorithms {
  const hostKeys: ServerHostKeyAlgorithm[] = legacy ? [...HOST_KEYS, 'ssh-dss'] : HOST_KEYS;
  const pinned = hostKeys.filter((algorithm) => keyTypeOf(algorithm) === pinnedKeyType);
  return { kex: KEY_EXCHANGES, ...(legacy && LEGACY), serverHostKey: [...new Set([...pinned, ...hostKeys])] };
}
