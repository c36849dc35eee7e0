import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { Database } from '../../core/store/db';
import { migrate } from '../../core/store/migrate';

export async function administer(statement: string) {
  const client = new Client({ connectionString: process.env.NOCTURNE_TEST_DATABASE_URL });
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty database of its own on the test server. */
export async function createDatabase() {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name}`);
  const url = new URL(process.env.NOCTURNE_TEST_DATABASE_URL!);
  url.pathname = name;
  return { url: url.href, drop: () => administer(`drop database ${name} with (force)`) };
}

/** A migrated database with an open pool. */
export async function openDatabase() {
  const { url, drop } = await createDatabase();
  const db = Database.open(url);
  await migrate(db);
  return { db, url, close: () => db.close().then(drop) };
}
