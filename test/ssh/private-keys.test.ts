import { generateKeyPairSync, verify } from 'node:crypto';
import { parsePrivateKey } from '../../core/access/private-keys';
import { generateKey } from '../../lab/ssh';

const pkcs8 = (key, passphrase?: string) =>
  key.export({ type: 'pkcs8', format: 'pem', ...(passphrase && { cipher: 'aes-256-cbc', passphrase }) });

test.each([
  ['rsa', { modulusLength: 2048 }, 'sha256'],
  ['ec', { namedCurve: 'secp384r1' }, 'sha384'],
  ['ed25519', {}, undefined],
])('a PKCS#8 key of type %s signs, with or without a passphrase', (type, options, hash) => {
  const { privateKey, publicKey } = generateKeyPairSync(type as 'rsa', options as never);
  const data = Buffer.from('a challenge');
  for (const passphrase of [undefined, 'open sesame']) {
    const signature = parsePrivateKey(pkcs8(privateKey, passphrase), passphrase).sign(data, hash);
    expect(verify(hash, data, publicKey, signature)).toBe(true);
  }
});

test('a PKCS#8 key that cannot be used is refused, with the reason', () => {
  const locked = pkcs8(generateKeyPairSync('ed25519').privateKey, 'open sesame');
  expect(() => parsePrivateKey(locked, undefined)).toThrow('no passphrase is given');
  expect(() => parsePrivateKey(locked, 'wrong')).toThrow('the passphrase is wrong');
  expect(() => parsePrivateKey(pkcs8(generateKeyPairSync('x25519').privateKey), undefined)).toThrow('x25519');
});

test('spaces around the lines of a key do not matter', () => {
  const key = generateKey();
  const padded = key.replace(/^.+$/gm, '  $&  ');
  expect(parsePrivateKey(padded, undefined).equals(parsePrivateKey(key, undefined))).toBe(true);
});
