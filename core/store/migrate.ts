import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../common/errors';
import type { Db } from './db';

const FOLDER = join(__dirname, 'migrations');

interface Migration {
  name: string;
  text: string;
  checksum: string;
}

/** The migrations that a database or a backup has had. */
interface History {
  migrations: string[];
  /** By name. Version 0.1.0 recorded none. */
  checksums?: Record<string, string>;
}

/** This version's migrations, in the order in which they are applied. */
export async function readMigrations(): Promise<Migration[]> {
  const names = (await readdir(FOLDER)).sort();
  return Promise.all(
    names.map(async (name) => {
      // Git may change line endings in a checkout, which must not count as an edit.
      const text = (await readFile(join(FOLDER, name), 'utf8')).replaceAll('\r\n', '\n');
      return { name, text, checksum: createHash('sha256').update(text).digest('hex') };
    }),
  );
}

export async function readHistory(db: Db): Promise<History> {
  // Read as JSON, because a database of version 0.1.0 does not have the column yet.
  const rows = await db.all<{ name: string; checksum: string | null }>`
    select name, to_jsonb(migrations) ->> 'checksum' as checksum from migrations order by name`;
  return {
    migrations: rows.map(({ name }) => name),
    checksums: Object.fromEntries(rows.flatMap(({ name, checksum }) => (checksum ? [[name, checksum]] : []))),
  };
}

/** The migrations that are still to be applied. Refuses a history that is not the start of this version's sequence. */
export async function missingMigrations(
  { migrations: applied, checksums = {} }: History,
  subject = 'The database',
): Promise<Migration[]> {
  const known = await readMigrations();
  const unknown = applied.find((name) => !known.some((migration) => migration.name === name));
  if (unknown) {
    throw new Refusal(
      'conflict',
      `${subject} was made by a newer Nocturne (it has migration ${unknown}). Upgrade Nocturne.`,
    );
  }
  for (const { name, checksum } of known.slice(0, applied.length)) {
    if (!applied.includes(name)) {
      throw new Refusal(
        'conflict',
        `${subject} lacks migration ${name}, but has later ones. A new migration must come after all the others.`,
      );
    }
    if ((checksums[name] ?? checksum) !== checksum) {
      throw new Refusal(
        'conflict',
        `${subject} was made with a different migration ${name}. Put the original file back, or install Nocturne again.`,
      );
    }
  }
  return known.slice(applied.length);
}

/** Applies the migrations that the database lacks, in one transaction. Processes that start together take turns. */
export function migrate(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.serialize('migrations');
    await tx.run`
      create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())`;
    for (const { name, text } of await missingMigrations(await readHistory(tx))) {
      await tx.runScript(text);
      await tx.run`insert into migrations (name) values (${name})`;
    }
    await recordChecksums(tx);
  });
}

/** This also covers the migrations that version 0.1.0 or a restore applied. */
async function recordChecksums(tx: Db): Promise<void> {
  const known = await readMigrations();
  await tx.run`
    update migrations set checksum = file.checksum
    from unnest(${known.map(({ name }) => name)}::text[], ${known.map(({ checksum }) => checksum)}::text[])
      as file(name, checksum)
    where file.name = migrations.name and migrations.checksum is null`;
}
