/** Writes OpenSSH's private key format, which its PROTOCOL.key describes. */

/** The fields of a key as PuTTY orders them. The public ones start with the key's type. */
export interface KeyFields {
  publicFields: Buffer[];
  privateFields: Buffer[];
}

const BLOCK_BYTES = 8;
const ED25519_BYTES = 32;

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Prefixes each field with its length, as SSH does. */
export function joinFields(fields: (Buffer | string)[]): Buffer {
  return Buffer.concat(fields.flatMap((field) => [uint32(Buffer.byteLength(field)), Buffer.from(field)]));
}

/** Stops at bytes that cannot be a field, such as padding. */
export function splitFields(bytes: Buffer): Buffer[] {
  const fields: Buffer[] = [];
  for (let at = 0; at + 4 <= bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) break;
    fields.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return fields;
}

function inOpenSshOrder({ publicFields, privateFields }: KeyFields): Buffer[] {
  const [type = '', first, second] = publicFields;
  const [secret, p, q, iqmp] = privateFields;
  if (!first || !secret) throw new Error('the file is damaged');
  const name = type.toString();
  if (name === 'ssh-rsa' && second && p && q && iqmp)
    return [Buffer.from(name), second, first, secret, iqmp, p, q];
  // Some versions of PuTTY leave out the zeros at the end of the seed.
  if (name === 'ssh-ed25519')
    return [...publicFields, Buffer.concat([Buffer.concat([secret], ED25519_BYTES), first])];
  if (name === 'ssh-dss' || name.startsWith('ecdsa-')) return [...publicFields, secret];
  throw new Error(`its type is ${name}; use an RSA, ECDSA or Ed25519 key`);
}

/** The key is not encrypted, so it must stay in memory. */
export function toOpenSsh(key: KeyFields): string {
  const secret = Buffer.concat([uint32(0), uint32(0), joinFields([...inOpenSshOrder(key), ''])]);
  const padding = Array.from(
    { length: (BLOCK_BYTES - (secret.length % BLOCK_BYTES)) % BLOCK_BYTES },
    (_, at) => at + 1,
  );
  const file = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    joinFields(['none', 'none', '']),
    uint32(1),
    joinFields([joinFields(key.publicFields), Buffer.concat([secret, Buffer.from(padding)])]),
  ]);
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${file.toString('base64')}\n-----END OPENSSH PRIVATE KEY-----`;
}
