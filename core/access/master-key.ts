import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import type { Vault } from './vault';

/** From NOCTURNE_SECRET_KEY, else from the data folder, where the first start makes one. */
export function masterKey(env: NodeJS.ProcessEnv, dataDir?: string): Buffer {
  if (env.NOCTURNE_SECRET_KEY) return parseKey(env.NOCTURNE_SECRET_KEY, 'NOCTURNE_SECRET_KEY');
  if (dataDir === undefined) {
    throw new Refusal(
      'invalid',
      'Set NOCTURNE_SECRET_KEY, the same for every process. Make one with: openssl rand -hex 32',
    );
  }
  const file = join(dataDir, 'secret.key');
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  return parseKey(readFileSync(file, 'utf8'), file);
}

function parseKey(text: string, source: string): Buffer {
  if (!/^[\da-f]{64}$/i.test(text.trim()))
    throw new Refusal('invalid', `${source} must hold 64 hexadecimal digits`);
  return Buffer.from(text.trim(), 'hex');
}

/** A process with another key could read no credential, and would store ones that the rest cannot read. */
export async function requireSameKey(db: Db, vault: Vault): Promise<void> {
  const check = vault.derive('key check').toString('hex');
  await db.run`insert into installation (name, value) values ('key-check', ${check}) on conflict do nothing`;
  const [stored] = await db.column<string>`select value from installation where name = 'key-check'`;
  if (stored !== check) {
    throw new Refusal(
      'invalid',
      "This database was set up with another secret key. Give that one in NOCTURNE_SECRET_KEY, or restore the data folder's secret.key.",
    );
  }
}
