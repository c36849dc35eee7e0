import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { Database } from '../../core/store/db';
import { migrate } from '../../core/store/migrate';

export async function administer(statement: string) {
  const client = new Client({ connectionString: process.env.NOCTURNE_TEST_DATABASE_URL });
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

function urlOf(name: string) {
  const url = new URL(process.env.NOCTURNE_TEST_DATABASE_URL!);
  url.pathname = name;
  return url.href;
}

/** A database's URL in parts, for programs that take no URL. */
export function connectionOf(url: string) {
  const { host, port, user, password, database } = new Client({ connectionString: url });
  return { host, port, user, password: password ?? '', name: database };
}

/** An empty database of its own on the test server, or a copy of `template`. */
export async function createDatabase(template = 'template1') {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name} template ${template}`);
  return { name, url: urlOf(name), drop: () => administer(`drop database ${name} with (force)`) };
}

/** Migrating takes several times as long as copying, so it is done once for all the test files. */
export async function createTemplate() {
  const template = await createDatabase();
  const db = Database.open(template.url);
  await migrate(db);
  // Most tests count a run's calls and a device's commands. Those that are about briefings turn them on.
  await db.run`insert into settings (name, value) values ('AI.Briefing', 'false')`;
  await db.close();
  process.env.NOCTURNE_TEST_TEMPLATE = template.name;
  return template;
}

/** A migrated database with an open pool. */
export async function openDatabase() {
  const { url, drop } = await createDatabase(process.env.NOCTURNE_TEST_TEMPLATE);
  const db = Database.open(url);
  return { db, url, close: () => db.close().then(drop) };
}
