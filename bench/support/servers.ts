import { Database } from '../../core/store/db';
import { Sql } from '../../core/store/sql';
import { startPostgres, startTemporal } from '../../embedded';
import { atEnd, scratchFolder } from './clean-up';

export interface Servers {
  /** Points Nocturne at them. */
  env: { DATABASE_URL: string; TEMPORAL_ADDRESS: string };
  /** Their data folder. */
  folder: string;
  /** Nocturne's database. */
  db: Database;
  /** Another database in the same cluster, for a baseline. */
  createDatabase(name: string): Promise<Database>;
}

/** The Postgres and Temporal that `nocturne serve` would start, for a benchmark that needs to reach them too. */
export async function startServers(): Promise<Servers> {
  const folder = scratchFolder();
  const postgres = await startPostgres(folder);
  atEnd(postgres.stop);
  const temporal = await startTemporal(folder);
  atEnd(temporal.stop);

  const open = (name: string): Database => {
    const database = Database.open(new URL(name, postgres.url).href);
    atEnd(() => database.close());
    return database;
  };
  const db = open('postgres');
  return {
    env: { DATABASE_URL: db.url, TEMPORAL_ADDRESS: temporal.address },
    folder,
    db,
    async createDatabase(name) {
      await db.run`${new Sql([`create database ${name}`], [])}`;
      return open(name);
    },
  };
}
