import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../../core/store/db';
import { migrate, readHistory, readMigrations } from '../../core/store/migrate';
import { createDatabase, openDatabase } from '../support/database';

/** Version 0.1.0 numbered its migrations by topic. */
const IN_FIRST_RELEASE = 34;

// Never edit or remove a line of the list. To add a migration, run this in core/store/migrations:
// sha256sum NNN-name.sql >> ../migrations.sha256
test('the migrations are exactly those in migrations.sha256, in the same order', async () => {
  const listed = readFileSync(join(__dirname, '../../core/store/migrations.sha256'), 'utf8');
  const present = (await readMigrations()).map(({ name, checksum }) => `${checksum}  ${name}`);
  expect(present).toEqual(listed.trim().split(/\r?\n/));
});

test('each new migration has the next number', async () => {
  const numbers = (await readMigrations()).slice(IN_FIRST_RELEASE).map(({ name }) => name.split('-')[0]);
  expect(numbers).toEqual(numbers.map((_, index) => String(251 + index)));
});

test('a database of version 0.1.0 gets the checksums at its next start', async () => {
  const { url, drop } = await createDatabase();
  const db = Database.open(url);
  const known = await readMigrations();
  await db.run`create table migrations (name text primary key, applied_at timestamptz not null default now())`;
  for (const { name, text } of known.slice(0, IN_FIRST_RELEASE)) {
    await db.runScript(text);
    await db.run`insert into migrations values (${name})`;
  }
  expect((await readHistory(db)).checksums).toEqual({});

  await migrate(db);
  const { checksums } = await readHistory(db).finally(() => db.close().then(drop));
  expect(checksums).toEqual(Object.fromEntries(known.map(({ name, checksum }) => [name, checksum])));
});

test.each([
  [
    'edited',
    "update migrations set checksum = 'other' where name = '060-runs.sql'",
    'was made with a different migration 060-runs.sql',
  ],
  ['removed', "insert into migrations (name) values ('061-gone.sql')", 'it has migration 061-gone.sql'],
  [
    'back-dated',
    "delete from migrations where name = '060-runs.sql'",
    'lacks migration 060-runs.sql, but has later ones',
  ],
])('Nocturne does not start if a migration was %s', async (_, history, message) => {
  const { db, close } = await openDatabase();
  await db.runScript(history);
  await expect(migrate(db).finally(close)).rejects.toThrow(message);
});
