import { createPrivateKey, type KeyObject } from 'node:crypto';
import { type ParsedKey, utils } from 'ssh2';
import { toOpenSsh } from './openssh-keys';
import { readPuttyKey } from './putty-keys';

/** Reads an OpenSSH, PEM, PKCS#8 or PuTTY private key. Throws an error that says what is wrong with it. */
export function parsePrivateKey(text: string, passphrase: string | undefined): ParsedKey {
  const key = utils.parseKey(convert(text.trim(), passphrase), passphrase);
  if (key instanceof Error) throw key;
  // An OpenSSH key file may hold no key at all, which parseKey's type does not say.
  if (!key?.isPrivateKey()) throw new Error('it holds no private key; is it the .pub file?');
  return key;
}

/** Turns the formats that ssh2 cannot read into ones that it can. */
function convert(text: string, passphrase: string | undefined): string {
  if (text.startsWith('PuTTY-User-Key-File-')) return toOpenSsh(readPuttyKey(text, passphrase));
  // A key that was copied from a terminal or a YAML file has spaces around its lines.
  const pem = text
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
  return /^-----BEGIN (?:ENCRYPTED )?PRIVATE KEY-----/m.test(pem) ? fromPkcs8(pem, passphrase) : pem;
}

function fromPkcs8(text: string, passphrase: string | undefined): string {
  const key = openPkcs8(text, passphrase);
  if (key.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs1', format: 'pem' }).toString();
  if (key.asymmetricKeyType === 'ec') return key.export({ type: 'sec1', format: 'pem' }).toString();
  if (key.asymmetricKeyType !== 'ed25519') {
    throw new Error(`its type is ${key.asymmetricKeyType}; use an RSA, ECDSA or Ed25519 key`);
  }
  const { x = '', d = '' } = key.export({ format: 'jwk' });
  return toOpenSsh({
    publicFields: [Buffer.from('ssh-ed25519'), Buffer.from(x, 'base64url')],
    privateFields: [Buffer.from(d, 'base64url')],
  });
}

function openPkcs8(text: string, passphrase: string | undefined): KeyObject {
  const encrypted = text.includes('BEGIN ENCRYPTED');
  if (encrypted && !passphrase) throw new Error('it is encrypted, and no passphrase is given');
  try {
    return createPrivateKey({ key: text, passphrase });
  } catch (cause) {
    throw new Error(encrypted ? 'the passphrase is wrong, or the file is damaged' : 'the file is damaged', {
      cause,
    });
  }
}
