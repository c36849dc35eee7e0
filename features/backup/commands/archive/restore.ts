import { stageKey, storedKey } from '../../../../core/access/master-key';
import { Refusal } from '../../../../core/common/errors';
import { Database, type Db } from '../../../../core/store/db';
import { missingMigrations } from '../../../../core/store/migrate';
import { findServers } from '../../../../workers/servers';
import { type Quarantined, quarantineRestored } from '../../quarantine';
import type { Backup } from './archive';
import { loadingScript } from './load';
import type { Installation } from './take';
import { toolsFor } from './tools';

/** Puts a backup in place of what the installation holds, wholly or not at all. */
export async function restoreBackup(
  { env, dataDir }: Installation,
  { manifest, key, dump }: Backup,
  { replace }: { replace: boolean },
): Promise<Quarantined | undefined> {
  await missingMigrations(manifest, 'The backup');
  if (key && env.NOCTURNE_SECRET_KEY && !storedKey(env, dataDir)?.equals(key)) {
    throw new Refusal(
      'invalid',
      "NOCTURNE_SECRET_KEY is not the backup's key. Set it, for every process, to what `nocturne restore --show-key` prints.",
    );
  }
  const servers = await findServers({
    env,
    dataDir: env.DATABASE_URL ? undefined : dataDir,
    needsTemporal: false,
    oldestPostgres: manifest.postgres,
  });
  try {
    const tools = await using(servers.databaseUrl, async (db) => {
      await requireRoom(db, replace);
      return toolsFor(db);
    });
    if (tools.major < manifest.postgres) {
      throw new Refusal(
        'conflict',
        `The backup needs Postgres ${manifest.postgres} or later, and this is ${tools.major}`,
      );
    }
    const keyFile = key && !env.NOCTURNE_SECRET_KEY ? stageKey(dataDir, key) : undefined;
    try {
      await tools.runScript(loadingScript(manifest, tools.toSql(dump())));
      keyFile?.install();
    } finally {
      keyFile?.discard();
    }
    return await using(servers.databaseUrl, quarantineRestored);
  } finally {
    await servers.stop();
  }
}

/** No pool outlives the load, which ends every connection and the epoch. */
async function using<Result>(url: string, work: (db: Database) => Promise<Result>): Promise<Result> {
  const db = Database.open(url);
  return work(db).finally(() => db.close());
}

async function requireRoom(db: Db, replace: boolean): Promise<void> {
  const tables = await db.column<string>`
    select relname from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'p')
      and not exists (select from pg_depend where objid = pg_class.oid and deptype = 'e')`;
  if (tables.length === 0) return;
  if (!['migrations', 'installation', 'outbox'].every((table) => tables.includes(table))) {
    throw new Refusal(
      'conflict',
      `The database holds tables that are not Nocturne's, such as ${tables[0]}. Use an empty one.`,
    );
  }
  if (!replace) {
    throw new Refusal(
      'conflict',
      'There is an installation here already. Back it up, then give --replace to overwrite it.',
    );
  }
}
