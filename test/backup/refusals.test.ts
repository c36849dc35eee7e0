import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { requireSameKey } from '../../core/access/master-key';
import { Vault } from '../../core/access/vault';
import { Database } from '../../core/store/db';
import { epochFence } from '../../core/store/epoch';
import { migrate } from '../../core/store/migrate';
import { type Backup, readBackup, writeBackup } from '../../features/backup/commands/archive/archive';
import { loadingScript } from '../../features/backup/commands/archive/load';
import { givenPassphrase } from '../../features/backup/commands/archive/passphrase';
import { restoreBackup } from '../../features/backup/commands/archive/restore';
import { toolsFor } from '../../features/backup/commands/archive/tools';
import { createDatabase, openDatabase } from '../support/database';
import { eventually } from '../support/eventually';
import { command } from './support';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-backup-'));
const key = randomBytes(32);
const file = join(folder, 'sound.backup');
const unasked = () => Promise.reject(new Error('It asked for a passphrase'));

let source: Awaited<ReturnType<typeof openDatabase>>;
let env: NodeJS.ProcessEnv;
let backup: Backup;

beforeAll(async () => {
  source = await openDatabase();
  env = { DATABASE_URL: source.url, NOCTURNE_SECRET_KEY: key.toString('hex') };
  await requireSameKey(source.db, new Vault(key));
  expect(await command(['backup', file], env)).toMatchObject({ code: 0 });
  backup = await readBackup(file, unasked);
  await source.db.run`insert into settings values ('written-since', '1')`;
});
afterAll(async () => {
  await source.close();
  rmSync(folder, { recursive: true, force: true });
});

function saved(bytes: Buffer | string) {
  const path = join(folder, randomBytes(4).toString('hex'));
  writeFileSync(path, bytes);
  return path;
}

const restore = (changes: Partial<Backup> = {}, { replace = true, ...more } = {}) =>
  restoreBackup(
    { env: { ...env, ...more }, dataDir: join(folder, 'data') },
    { ...backup, ...changes },
    { replace },
  );

async function expectUntouched() {
  expect(
    await eventually(() => source.db.column`select name from settings where name <> 'AI.Briefing'`),
  ).toEqual(['written-since']);
  expect(await source.db.all`select from restores`).toEqual([]);
}

describe('the file', () => {
  test('is refused if it is cut short, added to, or changed in any part', async () => {
    const sound = readFileSync(file);
    const flipped = (at: number) => Buffer.from(sound).fill(sound[at]! ^ 1, at, at + 1);
    const damaged = [
      ...[20, 200, sound.length >> 1, sound.length - 1].map((length) => sound.subarray(0, length)),
      ...[19, 32, sound.indexOf('"key"') + 10, sound.length >> 1, sound.length - 1].map(flipped),
      Buffer.concat([sound, Buffer.from('\n')]),
    ];
    for (const bytes of damaged)
      await expect(readBackup(saved(bytes), unasked)).rejects.toThrow('is damaged');
  });

  test.each([
    ['', 'is not a Nocturne backup'],
    ['PGDMP', 'is not a Nocturne backup'],
    ['nocturne backup 2\nanything', 'made by a newer Nocturne (format 2)'],
  ])('%j is refused', (text, reason) => expect(readBackup(saved(text), unasked)).rejects.toThrow(reason));

  test('with a passphrase, shows neither key nor data, and opens with that alone', async () => {
    const sealed = join(folder, 'sealed.backup');
    await writeBackup(sealed, backup, 'caf\u00e9 noir');
    expect(readFileSync(sealed, 'latin1')).not.toMatch(new RegExp(`PGDMP|principals|${key.toString('hex')}`));
    await expect(readBackup(sealed, async () => 'cafe noir')).rejects.toThrow('passphrase is wrong');

    const opened = await readBackup(sealed, async () => givenPassphrase(saved('\ufeffcafe\u0301 noir\r\n'))!);
    expect(opened.key!.equals(key)).toBe(true);
    expect((await buffer(opened.dump())).equals(await buffer(backup.dump()))).toBe(true);
    expect(() => givenPassphrase(saved('\n'))).toThrow('is empty');
  });

  test('that was there stays whole when a new one fails half way, and no part of that is left', async () => {
    const before = [readdirSync(folder), readFileSync(file, 'hex')];
    const tools = await toolsFor(source.db);
    const dump = () => tools.dump('--snapshot=gone');
    await expect(writeBackup(file, { ...backup, dump })).rejects.toThrow('pg_dump failed');
    expect([readdirSync(folder), readFileSync(file, 'hex')]).toEqual(before);
  });
});

test('a backup is refused over another file, and of a folder that has no data', async () => {
  const results = await Promise.all([
    command(['backup', file], env),
    command(['backup', folder, '--data', join(folder, 'mistyped')]),
  ]);
  expect(results).toEqual(
    ['give --replace', 'holds no database'].map((reason) => ({
      code: 1,
      output: expect.stringContaining(reason),
    })),
  );
  expect(existsSync(join(folder, 'mistyped'))).toBe(false);
});

describe('a restore changes nothing', () => {
  afterEach(expectUntouched);

  test('unless it is asked to replace what is there', () =>
    expect(restore({}, { replace: false })).rejects.toThrow('give --replace'));

  test('if the backup is from a newer Nocturne or a newer Postgres', async () => {
    const { manifest } = backup;
    const migrations = [...manifest.migrations, '999-future.sql'];
    await expect(restore({ manifest: { ...manifest, migrations } })).rejects.toThrow('newer Nocturne');
    const checksums = { ...manifest.checksums, '010-store.sql': 'edited' };
    expect(manifest.checksums).toHaveProperty(['010-store.sql']);
    await expect(restore({ manifest: { ...manifest, checksums } })).rejects.toThrow(
      'The backup was made with a different migration',
    );
    await expect(restore({ manifest: { ...manifest, postgres: 99 } })).rejects.toThrow('needs Postgres 99');
  });

  test('if the processes would be given another key', () =>
    expect(restore({ key: randomBytes(32) })).rejects.toThrow('--show-key'));

  test("if the database is another program's", async () => {
    const other = await createDatabase();
    const db = Database.open(other.url);
    await db.run`create table invoices ()`;
    await expect(restore({}, { DATABASE_URL: other.url })).rejects.toThrow(
      "not Nocturne's, such as invoices",
    );
    await db.close().then(other.drop);
  });

  test('not even the key file, if the dump breaks off near its end', async () => {
    const whole = await buffer(backup.dump());
    async function* dump() {
      yield whole.subarray(0, -50);
    }
    await expect(restore({ dump }, { NOCTURNE_SECRET_KEY: undefined })).rejects.toThrow('pg_restore failed');
    expect(readdirSync(join(folder, 'data'))).toEqual([]);
  });

  test('if a migration fails after the data is loaded', async () => {
    const manifest = { ...backup.manifest, migrations: [] };
    await expect(restore({ manifest })).rejects.toThrow('"settings" already exists');
  });
});

test('a process from before a restore can neither finish its transaction nor begin another', async () => {
  const onRestored = jest.fn();
  const old = Database.open(source.url, undefined, epochFence(onRestored));
  await expect(
    old.transaction(async (tx) => {
      await tx.run`insert into settings values ('half-way', '1')`;
      await restore();
    }),
  ).rejects.toThrow();
  await expect(old.run`insert into settings values ('afterwards', '1')`).rejects.toThrow('was restored');
  expect(onRestored).toHaveBeenCalled();
  expect(await source.db.column`select name from settings where name <> 'AI.Briefing'`).toEqual([]);
  await old.close();
});

test('a restore applies the migrations that the backup lacks', async () => {
  const { url, drop } = await createDatabase();
  const db = Database.open(url);
  const empty = [
    'create table migrations (name text primary key, applied_at timestamptz not null default now());',
  ];
  await (await toolsFor(db)).runScript(loadingScript({ ...backup.manifest, migrations: [] }, empty));
  await eventually(() => migrate(db).then(() => true));
  expect(await db.column`select name from migrations order by name`).toEqual(backup.manifest.migrations);
  expect(await db.all`select from restores`).toHaveLength(1);
  await db.close().then(drop);
});
