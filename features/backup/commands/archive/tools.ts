import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type ConnectionOptions, rootCertificates } from 'node:tls';
import { Client } from 'pg';
import { Refusal } from '../../../../core/common/errors';
import { shorten } from '../../../../core/common/text';
import type { Database } from '../../../../core/store/db';
import { findClientTools } from '../../../../embedded/find-postgres';

export type Chunks = AsyncIterable<Buffer | string> | Iterable<Buffer | string>;

/** Postgres's own programs, of the server's major version. Each yields its output, and throws at its end if it failed. */
export interface PostgresTools {
  major: number;
  dump(...options: string[]): AsyncGenerator<Buffer>;
  toSql(dump: Chunks): AsyncGenerator<Buffer>;
  /** Stops at the first error. What the script has not committed by then is rolled back. */
  runScript(script: Chunks): Promise<void>;
}

const PORTABLE = ['--schema=public', '--no-owner', '--no-privileges', '--no-tablespaces'];

export async function toolsFor(db: Database): Promise<PostgresTools> {
  const { major, schema } = await db.one<{ major: number; schema: string | null }>`
    select current_setting('server_version_num')::integer / 10000 as major, current_schema() as schema`;
  if (schema !== 'public') {
    throw new Refusal('invalid', `Backups cover the schema "public", but DATABASE_URL leads to "${schema}"`);
  }
  const bin = await findClientTools(major);
  const { dbname, env } = loginFor(db.url);
  const login = ['--no-password', `--dbname=${dbname}`];
  return {
    major,
    dump: (...options) => outputOf(join(bin, 'pg_dump'), [...login, ...PORTABLE, ...options], env),
    toSql: (dump) => outputOf(join(bin, 'pg_restore'), [...PORTABLE, '--file=-'], env, dump),
    async runScript(script) {
      const options = ['--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', '--output=/dev/null'];
      await text(outputOf(join(bin, 'psql'), [...login, ...options], env, script));
    },
  };
}

/** Any user can read a program's arguments, so the password goes in its environment. */
export function loginFor(databaseUrl: string): { dbname: string; env: NodeJS.ProcessEnv } {
  const url = new URL(databaseUrl);
  const password = url.searchParams.get('password') ?? decodeURIComponent(url.password);
  url.password = '';
  for (const name of ['password', 'uselibpqcompat', 'ssl']) url.searchParams.delete(name);
  for (const [name, value] of Object.entries(tlsFor(databaseUrl))) url.searchParams.set(name, value);
  return {
    dbname: url.href.replaceAll('+', '%20'),
    env: { ...process.env, ...(password && { PGPASSWORD: password }) },
  };
}

/**
 * The driver verifies the certificate under `sslmode=require`, and libpq does not. So the programs are told to check
 * what the driver checks.
 */
function tlsFor(connectionString: string): Record<string, string> {
  const ssl = new Client({ connectionString }).ssl as boolean | ConnectionOptions;
  if (!ssl) return {};
  const { rejectUnauthorized, checkServerIdentity, ca }: ConnectionOptions = ssl === true ? {} : ssl;
  if (rejectUnauthorized === false) return { sslmode: 'require' };
  const sslmode = checkServerIdentity ? 'verify-ca' : 'verify-full';
  return ca ? { sslmode } : { sslmode, sslrootcert: fileOfTrustedCertificates() };
}

/** libpq reads certificate authorities only from a file. */
function fileOfTrustedCertificates(): string {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-certificates-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const file = join(folder, 'trusted.pem');
  writeFileSync(file, [...rootCertificates, extra ? readFileSync(extra, 'utf8') : ''].join('\n'));
  return file;
}

async function* outputOf(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  input: Chunks = [],
): AsyncGenerator<Buffer> {
  const child = spawn(program, args, { env });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  ended.catch(() => {});
  const fed = pipeline(input, child.stdin).catch((error: NodeJS.ErrnoException) => error);
  try {
    yield* child.stdout;
    const [[code], complaint] = await ended;
    // A program that stops reading has its own reason. Any other failure to feed it is the cause.
    const unfed = await fed;
    if (unfed && !['EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'].includes(unfed.code ?? '')) throw unfed;
    if (code !== 0) throw new Error(`${program} failed: ${shorten(complaint.trim(), 2000)}`);
  } finally {
    child.kill();
  }
}
