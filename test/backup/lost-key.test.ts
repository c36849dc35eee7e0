import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  allSecretValues,
  createCredential,
  openCredential,
  replaceCredential,
} from '../../core/access/credentials';
import { loadActor } from '../../core/access/load-actor';
import { keyForDatabase, requireSameKey } from '../../core/access/master-key';
import { Vault } from '../../core/access/vault';
import { createChannel, destinationOf, updateChannel } from '../../core/messages/channels';
import { Database } from '../../core/store/db';
import { Sql } from '../../core/store/sql';
import { loadStoredProviders, saveProvider } from '../../engine/providers/stored/rows';
import { readBackup } from '../../features/backup/commands/archive/archive';
import { SEALED } from '../../features/backup/sealed';
import { adminOf } from '../support/accounts';
import { openDatabase } from '../support/database';
import { command } from './support';

/** The binary columns that the secret key does not seal. */
const HASHES = ['file_versions.digest', 'login_failures.account', 'slack_codes.hash', 'tokens.hash'];

const folder = mkdtempSync(join(tmpdir(), 'nocturne-lost-key-'));
let site: Awaited<ReturnType<typeof openDatabase>>;
beforeAll(async () => {
  site = await openDatabase();
});
afterAll(async () => {
  await site.close();
  rmSync(folder, { recursive: true, force: true });
});

// If this fails, add the new column to SEALED in features/backup/sealed.ts, or to HASHES.
test('reset-key knows every sealed column', async () => {
  const binary = await site.db.column<string>`
    select table_name || '.' || column_name from information_schema.columns
    where table_schema = 'public' and udt_name in ('bytea', '_bytea')`;
  expect(binary.sort()).toEqual([...SEALED.flatMap(({ columns }) => columns), ...HASHES].sort());
});

test('with the key lost, no new one is made, a backup works, and reset-key drops only the secrets', async () => {
  const { db, url } = site;
  const env = { DATABASE_URL: url };
  const data = ['--data', folder];
  const lost = new Vault(randomBytes(32));
  const actor = (await loadActor(db, await adminOf(db)))!;
  const login = { name: 'routers', username: 'ops', password: 'quartz-heron-4417' };
  const destination = { kind: 'slack', url: 'http://127.0.0.1:9/hook' } as const;
  await requireSameKey(db, lost);
  const credential = await createCredential(db, lost, login);
  const channel = await createChannel(
    { db, vault: lost, actor },
    { name: 'noc', destination, types: ['alert'] },
  );
  await db.run`update objects set credential_id = ${credential.id}`;
  const provider = { url: 'http://127.0.0.1:9/v1', slots: ['default' as const] };
  await saveProvider(
    { db, vault: lost },
    { name: 'local', fields: { ...provider, token: 'tern-basalt-2291' } },
  );

  await expect(keyForDatabase(url, {}, folder)).rejects.toThrow('nocturne reset-key');
  expect(readdirSync(folder)).toEqual([]);
  const file = join(folder, 'keyless.backup');
  const [backup, preview] = await Promise.all([
    command(['backup', file, ...data], env),
    command(['reset-key', ...data], env),
  ]);
  expect(backup).toEqual({ code: 0, output: expect.stringContaining('the backup holds none') });
  expect((await readBackup(file, async () => '')).key).toBeUndefined();
  expect(preview.output).toMatch(
    /credential "routers".*channel "noc".*provider "local".*Nothing was changed/s,
  );
  expect(await openCredential(db, lost, credential.id)).toMatchObject({ password: login.password });

  expect(await command(['reset-key', '--yes', ...data], env)).toMatchObject({ code: 0 });
  for (const name of SEALED.flatMap(({ columns }) => columns)) {
    const left = new Sql([`select from ${name.split('.')[0]} where ${name} <> ''`], []);
    expect([name, await db.run`${left}`]).toEqual([name, 0]);
  }
  const vault = new Vault(await keyForDatabase(url, {}, folder));
  await requireSameKey(db, vault);
  expect(await allSecretValues(db, vault)).toEqual([]);
  expect(await loadStoredProviders({ db, vault })).toEqual([{ name: 'local', fields: provider }]);
  await expect(openCredential(db, vault, credential.id)).rejects.toThrow('Enter it again');

  await replaceCredential(db, vault, credential.id, login);
  expect(await db.column`select credential_id from objects`).toEqual([credential.id]);
  const edited = await updateChannel({ db, vault, actor }, 'noc', { destination, enabled: true });
  expect([edited.types, await destinationOf(db, vault, channel.id)]).toEqual([['alert'], destination]);
  expect((await command(['reset-key', '--yes', ...data], env)).output).toContain(
    'nothing needs to be dropped',
  );

  // The old key turns up after all, and the backup that was taken without it is whole.
  expect((await command(['restore', '--replace', file, ...data], env)).output).toContain(
    'holds no secret key',
  );
  const restored = Database.open(url);
  expect(await openCredential(restored, lost, credential.id)).toMatchObject({ password: login.password });
  await restored.close();
});
