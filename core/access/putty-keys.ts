import { createDecipheriv, createHash, createHmac } from 'node:crypto';
import { argon2d, argon2i, argon2id } from '@noble/hashes/argon2.js';
import { z } from 'zod';
import { joinFields, type KeyFields, splitFields } from './openssh-keys';

/** Versions 2 and 3 of the format, which appendix C of PuTTY's manual describes. */
const FILE =
  /^PuTTY-User-Key-File-(?<version>[23]): (?<type>\S+)\nEncryption: (?<encryption>none|aes256-cbc)\nComment: ?(?<comment>.*)\nPublic-Lines: \d+\n(?<publicLines>[^:-]+)\n(?<derivation>(?:(?:Key|Argon2)-.*\n)*)Private-Lines: \d+\n(?<privateLines>[^:-]+)\nPrivate-MAC: (?<mac>\w+)$/;

const ARGON2 = { Argon2d: argon2d, Argon2i: argon2i, Argon2id: argon2id };
/** Memory in KiB times passes. Deriving blocks the process, and PuTTY's defaults need a quarter of this or less. */
const MAX_ARGON2_WORK = 2 ** 20;

const count = z.coerce.number().int().positive();
const derivationSchema = z.object({
  'Key-Derivation': z.enum(['Argon2d', 'Argon2i', 'Argon2id']),
  'Argon2-Memory': count,
  'Argon2-Passes': count,
  'Argon2-Parallelism': count,
  'Argon2-Salt': z.string(),
});

interface Keys {
  cipherKey: Uint8Array;
  iv: Uint8Array;
  macKey: Uint8Array;
}

export function readPuttyKey(text: string, givenPassphrase: string | undefined): KeyFields {
  const file = FILE.exec(text.replaceAll('\r', ''))?.groups;
  if (!file) throw new Error('it is not a complete PuTTY key of version 2 or 3');
  const {
    version,
    type = '',
    encryption = '',
    comment = '',
    derivation = '',
    publicLines = '',
    privateLines = '',
  } = file;
  const encrypted = encryption !== 'none';
  if (encrypted && !givenPassphrase) throw new Error('it is encrypted, and no passphrase is given');
  const passphrase = (encrypted && givenPassphrase) || '';
  const keys = version === '2' ? keysOfVersion2(passphrase) : keysOfVersion3(passphrase, derivation);

  const publicBlob = Buffer.from(publicLines, 'base64');
  const stored = Buffer.from(privateLines, 'base64');
  const privateBlob = encrypted
    ? createDecipheriv('aes-256-cbc', keys.cipherKey, keys.iv).setAutoPadding(false).update(stored)
    : stored;
  const mac = createHmac(version === '2' ? 'sha1' : 'sha256', keys.macKey)
    .update(joinFields([type, encryption, comment, publicBlob, privateBlob]))
    .digest('hex');
  if (mac !== file.mac) {
    throw new Error(encrypted ? 'the passphrase is wrong, or the file is damaged' : 'the file is damaged');
  }
  return { publicFields: splitFields(publicBlob), privateFields: splitFields(privateBlob) };
}

function keysOfVersion2(passphrase: string): Keys {
  const sha1 = (prefix: string): Buffer =>
    createHash('sha1')
      .update(prefix + passphrase)
      .digest();
  return {
    cipherKey: Buffer.concat([sha1('\0\0\0\0'), sha1('\0\0\0\x01')], 32),
    iv: Buffer.alloc(16),
    macKey: sha1('putty-private-key-file-mac-key'),
  };
}

function keysOfVersion3(passphrase: string, derivation: string): Keys {
  const bytes = passphrase === '' ? new Uint8Array() : derive(passphrase, derivation);
  return { cipherKey: bytes.subarray(0, 32), iv: bytes.subarray(32, 48), macKey: bytes.subarray(48) };
}

function derive(passphrase: string, derivation: string): Uint8Array {
  const headers = Object.fromEntries(derivation.split('\n').map((line) => line.split(': ')));
  const { data } = derivationSchema.safeParse(headers);
  if (!data) throw new Error('the file is damaged');
  const cost = { m: data['Argon2-Memory'], t: data['Argon2-Passes'], p: data['Argon2-Parallelism'] };
  if (cost.m * cost.t > MAX_ARGON2_WORK) {
    throw new Error("its passphrase takes too long to check; save it again with PuTTYgen's default settings");
  }
  return ARGON2[data['Key-Derivation']](passphrase, Buffer.from(data['Argon2-Salt'], 'hex'), {
    ...cost,
    dkLen: 80,
  });
}
