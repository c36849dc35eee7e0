import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../common/errors';
import type { Db } from './db';
import { Sql } from './sql';

const FOLDER = join(__dirname, 'migrations');

/** Applies, in name order and in one transaction, the migrations that the database lacks. */
export async function migrate(db: Db): Promise<void> {
  const known = (await readdir(FOLDER)).sort();
  await db.transaction(async (tx) => {
    await tx.serialize('migrations');
    await tx.run`
      create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())`;
    const applied = await tx.column<string>`select name from migrations`;

    const unknown = applied.find((name) => !known.includes(name));
    if (unknown) {
      throw new Refusal(
        'conflict',
        `The database was set up by a newer Nocturne (it has migration ${unknown}). Upgrade Nocturne.`,
      );
    }
    for (const name of known.filter((candidate) => !applied.includes(candidate))) {
      await tx.run`${new Sql([await readFile(join(FOLDER, name), 'utf8')], [])}`;
      await tx.run`insert into migrations (name) values (${name})`;
    }
  });
}
