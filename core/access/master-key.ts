import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../common/errors';
import { Database, type Db } from '../store/db';
import type { Vault } from './vault';

const MISSING_KEY_ADVICE =
  "Give it in NOCTURNE_SECRET_KEY, or put the data folder's secret.key back. `nocturne restore --show-key` prints it from a backup. If it is lost for good, run `nocturne reset-key`.";

const keyFile = (dataDir: string): string => join(dataDir, 'secret.key');

/** From NOCTURNE_SECRET_KEY, else from the data folder. */
export function storedKey(env: NodeJS.ProcessEnv, dataDir?: string): Buffer | undefined {
  if (env.NOCTURNE_SECRET_KEY) return parseKey(env.NOCTURNE_SECRET_KEY, 'NOCTURNE_SECRET_KEY');
  if (dataDir === undefined || !existsSync(keyFile(dataDir))) return undefined;
  return parseKey(readFileSync(keyFile(dataDir), 'utf8'), keyFile(dataDir));
}

function makeKey(dataDir?: string): Buffer {
  if (dataDir === undefined) {
    throw new Refusal(
      'invalid',
      'Set NOCTURNE_SECRET_KEY, the same for every process. Make one with: openssl rand -hex 32',
    );
  }
  const key = randomBytes(32);
  stageKey(dataDir, key).install();
  return key;
}

/** The stored key. The first start with a data folder makes one, unless the database already has a key. */
export async function keyForDatabase(
  databaseUrl: string,
  env: NodeJS.ProcessEnv,
  dataDir?: string,
): Promise<Buffer> {
  const stored = storedKey(env, dataDir);
  if (stored) return stored;
  const db = Database.open(databaseUrl);
  if (await hasKey(db).finally(() => db.close())) {
    throw new Refusal('invalid', `This database's secret key is missing. ${MISSING_KEY_ADVICE}`);
  }
  return makeKey(dataDir);
}

export async function hasKey(db: Db): Promise<boolean> {
  if (await db.first`select where to_regclass('installation') is null`) return false;
  return (await db.first`select from installation where name = 'key-check'`) !== undefined;
}

/**
 * Writes a new key next to the current key. `install` keeps a copy of the old key, which a database may still
 * need.
 */
export function stageKey(dataDir: string, key: Buffer): { install(): void; discard(): void } {
  const file = keyFile(dataDir);
  const text = `${key.toString('hex')}\n`;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  return {
    install() {
      if (existsSync(file) && readFileSync(file, 'utf8') !== text)
        linkSync(file, `${file}.until-${Date.now()}`);
      renameSync(`${file}.new`, file);
    },
    discard: () => rmSync(`${file}.new`, { force: true }),
  };
}

function parseKey(text: string, source: string): Buffer {
  if (!/^[\da-f]{64}$/i.test(text.trim()))
    throw new Refusal('invalid', `${source} must hold 64 hexadecimal digits`);
  return Buffer.from(text.trim(), 'hex');
}

function checkOf(vault: Vault): string {
  return vault.derive('key check').toString('hex');
}

export async function hasSameKey(db: Db, vault: Vault): Promise<boolean> {
  const [stored] = await db.column<string>`select value from installation where name = 'key-check'`;
  return stored === checkOf(vault);
}

/**
 * A process with a different key could not read any credential, and would store credentials that others
 * cannot read.
 */
export async function requireSameKey(db: Db, vault: Vault): Promise<void> {
  await db.run`insert into installation (name, value) values ('key-check', ${checkOf(vault)}) on conflict do nothing`;
  if (!(await hasSameKey(db, vault))) {
    throw new Refusal('invalid', `This database was set up with another secret key. ${MISSING_KEY_ADVICE}`);
  }
}
