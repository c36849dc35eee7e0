import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from 'pg';
import { type Account, unprivilegedAccount } from './account';
import { privateFolder } from './data-folder';
import { findPostgres } from './find-postgres';
import { freePort, LOOPBACK } from './ports';
import { recordedProcess, run, serverEnvironment } from './processes';
import { supervise } from './supervise';

export interface EmbeddedPostgres {
  url: string;
  stop(): Promise<void>;
}

const USER = 'nocturne';
const DRAFT_PREFIX = 'draft-';

const clusterIn = (dataDir: string): string => resolve(dataDir, 'postgres', 'cluster');

export function hasCluster(dataDir: string): boolean {
  return existsSync(clusterIn(dataDir));
}

function urlOf(cluster: string, port: number): string {
  return `postgres://${USER}:${readFileSync(join(cluster, 'password'), 'utf8')}@${LOOPBACK}:${port}/postgres`;
}

/** Where the Postgres that another process runs on `dataDir` listens, if there is one. */
export function runningPostgresUrl(dataDir: string): string | undefined {
  if (!recordedProcess(join(dataDir, 'postgres', 'server.pid'))) return undefined;
  const cluster = clusterIn(dataDir);
  const [, , , port] = readFileSync(join(cluster, 'data', 'postmaster.pid'), 'utf8').split('\n');
  return urlOf(cluster, Number(port));
}

/** Runs Postgres on `dataDir`, which the caller has claimed. A new database gets at least `oldestMajor`. */
export async function startPostgres(dataDir: string, oldestMajor?: number): Promise<EmbeddedPostgres> {
  const folder = privateFolder(dataDir, 'postgres');
  const cluster = clusterIn(dataDir);
  const data = join(cluster, 'data');
  const major = existsSync(cluster) ? Number(readFileSync(join(data, 'PG_VERSION'), 'utf8')) : undefined;
  const [bin, account] = await Promise.all([findPostgres(major, oldestMajor), unprivilegedAccount()]);

  if (major === undefined) renameSync(await draftCluster(folder, bin, account), cluster);
  await handOver(cluster, account);

  const port = await freePort();
  const url = urlOf(cluster, port);
  // No Unix socket: its path may have about 100 bytes at most, and the data folder's can be longer.
  const settings = [`--port=${port}`, `--listen_addresses=${LOOPBACK}`, '--unix_socket_directories='];
  const stop = await supervise({
    name: 'Postgres',
    folder,
    command: account.command(join(bin, 'postgres'), '-D', data, ...settings),
    // A fast shutdown: SIGTERM would wait for every client to leave.
    stopSignal: 'SIGINT',
    prepare: () => disownLockFile(data),
    probe: () => logIn(url),
  });
  return { url, stop };
}

/** Works under a temporary name, so that an interrupted first start leaves no half-made cluster in use. */
async function draftCluster(folder: string, bin: string, account: Account): Promise<string> {
  for (const abandoned of readdirSync(folder).filter((name) => name.startsWith(DRAFT_PREFIX))) {
    rmSync(join(folder, abandoned), { recursive: true, force: true, maxRetries: 5 });
  }
  const draft = mkdtempSync(join(folder, DRAFT_PREFIX));
  writeFileSync(join(draft, 'password'), randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  await handOver(draft, account);

  const [program, ...args] = account.command(
    join(bin, 'initdb'),
    `--pgdata=${join(draft, 'data')}`,
    `--username=${USER}`,
    `--pwfile=${join(draft, 'password')}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    `--locale=${await unicodeLocale()}`,
    '--data-checksums',
  );
  await run(program, args, { cwd: '/', env: { ...serverEnvironment(), TZ: 'UTC' } });
  return draft;
}

/** Under the plain C locale, `lower` and `ilike` would know only ASCII letters. */
async function unicodeLocale(): Promise<string> {
  const { stdout } = await run('locale', ['-a']).catch(() => ({ stdout: '' }));
  return stdout.match(/^(C|en_US)\.utf-?8$/im)?.[0] ?? 'C.UTF-8';
}

async function handOver(folder: string, { owner }: Account): Promise<void> {
  if (owner && statSync(folder).uid !== owner.uid)
    await run('chown', ['-R', `${owner.uid}:${owner.gid}`, folder]);
}

/**
 * Postgres refuses to start while the pid in its lock file exists, even as a zombie or an unrelated process.
 * PG_GRANDPARENT_PID, which pg_ctl also uses, skips only that check. This is safer than deleting the file:
 * Postgres still refuses while any process is attached to the old shared memory.
 */
function disownLockFile(data: string): NodeJS.ProcessEnv {
  const lockFile = join(data, 'postmaster.pid');
  const [pid] = existsSync(lockFile) ? readFileSync(lockFile, 'utf8').split('\n') : [];
  if (pid === '') rmSync(lockFile);
  return { PG_GRANDPARENT_PID: pid };
}

async function logIn(url: string): Promise<void> {
  const client = new Client({ connectionString: url, ssl: false, connectionTimeoutMillis: 5_000 });
  await client.connect();
  await client.end();
}
