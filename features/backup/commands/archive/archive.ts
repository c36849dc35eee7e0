import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  randomBytes,
  scryptSync,
} from 'node:crypto';
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { open, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { Vault } from '../../../../core/access/vault';
import { Refusal } from '../../../../core/common/errors';

// A backup is a line that names its format, a line of JSON, pg_dump's archive, and a digest of all that.
// With a passphrase the key and the archive are encrypted, and the digest is an HMAC.
const FORMAT = 1;
const OPENING = /^nocturne backup (\d+)\n(.*\n)?/;
const MAX_HEADER_BYTES = 256 * 1024;
const DIGEST_BYTES = 32;
const CIPHER = 'aes-256-ctr';
/** The salt is new for each backup, so no key is used twice. */
const IV = Buffer.alloc(16);

const manifest = z.object({
  version: z.string(),
  takenAt: z.iso.datetime(),
  postgres: z.int(),
  migrations: z.array(z.string()),
  checksums: z.record(z.string(), z.string()).optional(),
});
export type Manifest = z.output<typeof manifest>;

const header = manifest.extend({ key: z.hex(), salt: z.hex().optional() });

export interface Backup {
  manifest: Manifest;
  /** The key to stored credentials, unless it was missing when the backup was taken. */
  key?: Buffer;
  dump(): AsyncIterable<Buffer>;
}

function vaultFor(passphrase: string, salt: string): Vault {
  return new Vault(scryptSync(passphrase.normalize(), salt, 32, { N: 2 ** 17, maxmem: 256 * 1024 * 1024 }));
}

function digester(vault?: Vault): { update(data: Buffer): unknown; digest(): Buffer } {
  return vault ? createHmac('sha256', vault.derive('backup digest')) : createHash('sha256');
}

async function* encode({ manifest, key, dump }: Backup, passphrase?: string): AsyncGenerator<Buffer> {
  const salt = passphrase && randomBytes(16).toString('hex');
  const vault = passphrase && salt ? vaultFor(passphrase, salt) : undefined;
  const plainKey = key?.toString('hex') ?? '';
  const storedKey = vault ? vault.seal(plainKey).toString('hex') : plainKey;
  const cipher = vault && createCipheriv(CIPHER, vault.derive('backup'), IV);
  const digest = digester(vault);

  const fields = JSON.stringify({ ...manifest, key: storedKey, salt });
  const opening = Buffer.from(`nocturne backup ${FORMAT}\n${fields}\n`);
  digest.update(opening);
  yield opening;
  for await (const plain of dump()) {
    const chunk = cipher?.update(plain) ?? plain;
    digest.update(chunk);
    yield chunk;
  }
  yield digest.digest();
}

/** The file appears only once it is whole and on disk. Returns its size. */
export async function writeBackup(file: string, backup: Backup, passphrase?: string): Promise<number> {
  const draft = `${file}.${randomBytes(4).toString('hex')}.partial`;
  const discard = (): void => rmSync(draft, { force: true });
  process.once('exit', discard);
  try {
    const output = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
    await pipeline(encode(backup, passphrase), output);
    await rename(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
    return output.bytesWritten;
  } finally {
    process.off('exit', discard);
    discard();
  }
}

/** Reads the whole file and refuses it unless every byte is as it was written. */
export async function readBackup(file: string, askPassphrase: () => Promise<string>): Promise<Backup> {
  const damaged = new Refusal('invalid', `${file} is damaged or incomplete. Nothing was changed.`);
  const part = (start: number, end: number): Readable => createReadStream(file, { start, end: end - 1 });
  const [opening = '', format, fields] =
    OPENING.exec((await buffer(part(0, MAX_HEADER_BYTES))).toString('latin1')) ?? [];
  if (!format) throw new Refusal('invalid', `${file} is not a Nocturne backup`);
  if (Number(format) > FORMAT) {
    throw new Refusal(
      'conflict',
      `${file} was made by a newer Nocturne (format ${format}). Upgrade Nocturne.`,
    );
  }
  const parsed = parseHeader(fields);
  const digestAt = (await stat(file)).size - DIGEST_BYTES;
  if (!parsed || digestAt <= opening.length) throw damaged;

  const { key: storedKey, salt, ...manifest } = parsed;
  const vault = salt ? vaultFor(await askPassphrase(), salt) : undefined;
  const plainKey = vault ? unseal(vault, storedKey) : storedKey;
  const key = plainKey ? Buffer.from(plainKey, 'hex') : undefined;

  const digest = digester(vault);
  for await (const chunk of part(0, digestAt)) digest.update(chunk);
  if (!digest.digest().equals(await buffer(part(digestAt, digestAt + DIGEST_BYTES)))) throw damaged;

  async function* dump(): AsyncGenerator<Buffer> {
    const decipher = vault && createDecipheriv(CIPHER, vault.derive('backup'), IV);
    for await (const chunk of part(opening.length, digestAt)) yield decipher?.update(chunk) ?? chunk;
  }
  return { manifest, key, dump };
}

function parseHeader(line = ''): z.output<typeof header> | undefined {
  try {
    return header.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function unseal(vault: Vault, sealed: string): string {
  try {
    return vault.open<string>(Buffer.from(sealed, 'hex'));
  } catch {
    throw new Refusal('invalid', 'The passphrase is wrong, or the backup is damaged. Nothing was changed.');
  }
}
