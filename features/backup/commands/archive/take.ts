import { hasSameKey, storedKey } from '../../../../core/access/master-key';
import { Vault } from '../../../../core/access/vault';
import { Refusal } from '../../../../core/common/errors';
import { VERSION } from '../../../../core/common/version';
import { Database, type Db } from '../../../../core/store/db';
import { readHistory } from '../../../../core/store/migrate';
import { hasCluster, runningPostgresUrl } from '../../../../embedded/postgres';
import { findServers, type Servers } from '../../../../workers/servers';
import { type Manifest, writeBackup } from './archive';
import { toolsFor } from './tools';

/** Where an installation keeps its data: in the Postgres that `env` names, or else in its data folder. */
export interface Installation {
  env: NodeJS.ProcessEnv;
  dataDir: string;
}

/** Writes the database as it was at one moment, while any number of processes go on using it. */
export async function takeBackup(
  installation: Installation,
  file: string,
  passphrase?: string,
): Promise<Manifest & { bytes: number; hasKey: boolean }> {
  const postgres = await reachPostgres(installation);
  const db = Database.open(postgres.databaseUrl);
  try {
    const tools = await toolsFor(db);
    return await db.transaction(async (tx) => {
      // pg_dump shares this snapshot, so the manifest describes exactly what it dumps.
      await tx.run`set transaction isolation level repeatable read, read only`;
      const [snapshot] = await tx.column<string>`select pg_export_snapshot()`;
      const manifest = await describe(tx, tools.major);
      const key = await verifiedKey(tx, installation);
      const dump = (): AsyncIterable<Buffer> => tools.dump('--format=custom', `--snapshot=${snapshot}`);
      return {
        ...manifest,
        hasKey: key !== undefined,
        bytes: await writeBackup(file, { manifest, key, dump }, passphrase),
      };
    });
  } finally {
    await db.close();
    await postgres.stop();
  }
}

/** The embedded Postgres is started only if no Nocturne has it running. */
async function reachPostgres({ env, dataDir }: Installation): Promise<Servers> {
  const databaseUrl = env.DATABASE_URL || runningPostgresUrl(dataDir);
  if (databaseUrl) return { databaseUrl, stop: async () => {} };
  if (!hasCluster(dataDir)) {
    throw new Refusal(
      'not-found',
      `${dataDir} holds no database. Name the folder with --data, or set DATABASE_URL.`,
    );
  }
  return findServers({ env, dataDir, needsTemporal: false });
}

async function describe(db: Db, postgres: number): Promise<Manifest> {
  const { now, isSetUp } = await db.one<{ now: Date; isSetUp: boolean }>`
    select now(), to_regclass('installation') is not null as is_set_up`;
  if (!isSetUp) throw new Refusal('not-found', 'The database holds no Nocturne installation');
  return {
    version: VERSION,
    takenAt: now.toISOString(),
    postgres,
    ...(await readHistory(db)),
  };
}

/** A backup with the wrong key would look sound until the day that it is needed, so it gets none. */
async function verifiedKey(db: Db, { env, dataDir }: Installation): Promise<Buffer | undefined> {
  const key = storedKey(env, dataDir);
  return key && (await hasSameKey(db, new Vault(key))) ? key : undefined;
}
