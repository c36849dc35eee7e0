import { Database } from '../../core/store/db';
import { migrate } from '../../core/store/migrate';
import { findServers } from '../../workers/servers';

/** For a command that repairs an installation without starting it. An embedded Postgres runs only meanwhile. */
export async function withDatabase<Result>(
  dataDir: string,
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  const { env } = process;
  const servers = await findServers({
    env,
    dataDir: env.DATABASE_URL ? undefined : dataDir,
    needsTemporal: false,
  });
  const db = Database.open(servers.databaseUrl);
  try {
    await migrate(db);
    return await work(db);
  } finally {
    await db.close();
    await servers.stop();
  }
}
