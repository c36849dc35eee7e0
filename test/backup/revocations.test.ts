import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGroup, deleteGroup } from '../../core/access/groups';
import { loadActor } from '../../core/access/load-actor';
import { requireSameKey } from '../../core/access/master-key';
import { confirmTokens, createApiToken, rotateToken } from '../../core/access/token-requests';
import { authenticateToken, type Bearer, startSession } from '../../core/access/tokens';
import { createUser, ensureAdmin, removeUser, updateUser } from '../../core/access/users';
import { Vault } from '../../core/access/vault';
import { Database } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { revokeTokens } from '../../engine/revocation/tokens';
import { type Backup, readBackup } from '../../features/backup/commands/archive/archive';
import { loadingScript } from '../../features/backup/commands/archive/load';
import { restoreBackup } from '../../features/backup/commands/archive/restore';
import { toolsFor } from '../../features/backup/commands/archive/tools';
import { quarantineRestored } from '../../features/backup/quarantine';
import { adminOf, setQuickPassword } from '../support/accounts';
import { createDatabase, openDatabase } from '../support/database';
import { FIXTURES } from './fixtures';
import { command } from './support';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-revocations-'));
const file = join(folder, 'before.backup');
const key = randomBytes(32);
const envOf = (url: string) => ({ DATABASE_URL: url, NOCTURNE_SECRET_KEY: key.toString('hex') });

let site: Awaited<ReturnType<typeof openDatabase>>;
let db: Database;
let backup: Backup;
let admin: Bearer;
const users: Record<string, number> = {};
const tokens: Record<string, { id: number; token: string }> = {};

/** A restore ends every connection, so the test goes on with a new pool. */
async function reconnect(url: string) {
  await db?.close();
  db = Database.open(url);
}
async function working() {
  const found = await Promise.all(Object.values(tokens).map(({ token }) => authenticateToken(db, token)));
  return Object.keys(tokens).filter((_, index) => found[index]);
}

beforeAll(async () => {
  site = await openDatabase();
  await reconnect(site.url);
  await requireSameKey(db, new Vault(key));
  admin = (await authenticateToken(db, (await startSession(db, await adminOf(db))).token))!;
  for (const name of ['noc', 'gone']) users[name] = (await createGroup(db, { name, rights: ['go-nuts'] })).id;
  for (const username of ['disabled', 'deleted', 'demoted']) {
    users[username] = (
      await createUser(db, { username, rights: ['administer'], groups: ['noc', 'gone'] })
    ).id;
    tokens[username] = await createApiToken(db, admin, { name: username, userId: users[username] });
  }
  for (const name of ['revoked', 'rotated', 'kept']) tokens[name] = await createApiToken(db, admin, { name });
  tokens.alerts = await createApiToken(db, admin, { name: 'alerts', rights: ['send-alerts'] });
  await db.run`insert into grants values (${users.demoted}, 1, '{control,modify}'), (${users.noc}, 1, '{read}')`;
  await db.run`
    insert into slack_app (team_id, team, bot_user_id, api_url, tokens, open_channels) values ('T1', 't', 'B1', '', '', '{}')`;
  await db.run`
    insert into slack_links (team_id, member, user_id) values ('T1', 'U1', ${users.demoted}), ('T1', 'U2', ${admin.id})`;
  await db.run`
    insert into tasks (owner_id, token_id, description, prompt, model_slot, timezone, due_at)
    values (${admin.id}, ${tokens.revoked!.id}, 'Nightly', '', 'background', 'UTC', now() + interval '1 day')`;
  await command(['backup', file], envOf(site.url));
  backup = await readBackup(file, async () => '');
});
afterAll(async () => {
  await db.close();
  await site.close();
  rmSync(folder, { recursive: true, force: true });
});

test('what was revoked after a backup stays revoked, through one restore and the next', async () => {
  await db.transaction((tx) => revokeTokens(tx, sql`id = ${tokens.revoked!.id}`));
  tokens.renewed = await rotateToken(db, admin, tokens.rotated!.id);
  await updateUser(db, users.disabled!, { enabled: false });
  await removeUser(db, users.deleted!);
  await deleteGroup(db, users.gone!);
  await updateUser(db, users.demoted!, { rights: ['approve'], groups: [] });
  await setQuickPassword(db, admin.id);
  await db.run`update grants set rights = '{control}' where principal_id = ${users.demoted}`;
  await db.run`delete from grants where principal_id = ${users.noc}`;
  await db.run`delete from slack_links where member = 'U1'`;
  const passwords = await db.column`select password_hash from principals where id = ${admin.id}`;

  for (let round = 0; round < 2; round++) {
    const { output } = await command(['restore', '--replace', file], envOf(site.url));
    for (const told of [
      '"revoked" of admin stays revoked',
      'Runs and tasks held: 1.',
      'disabled stays disabled',
      'group noc',
      'Slack link of demoted',
    ])
      expect(output).toContain(told);
    await reconnect(site.url);
    expect(await working()).toEqual(['demoted', 'kept', 'alerts', 'renewed']);
    expect(await loadActor(db, users.demoted!)).toMatchObject({
      rights: ['approve'],
      grants: { control: [1], modify: [] },
    });
    expect(await db.column`select name from principals where enabled and not built_in order by 1`).toEqual([
      'admin',
      'demoted',
      'noc',
    ]);
    expect(await db.column`select password_hash from principals where id = ${admin.id}`).toEqual(passwords);
    expect(await db.column`select member from slack_links`).toEqual(['U2']);
    expect(await db.all`select from grants where principal_id = ${users.noc}`).toEqual([]);
    expect(await db.column`select reason from holds`).toEqual([expect.stringContaining('was revoked')]);
  }
});

test('the first admin does not come back when a restore leaves none', async () => {
  const { id } = await createUser(db, { username: 'successor', rights: ['administer'] });
  await setQuickPassword(db, id);
  await updateUser(db, admin.id, { enabled: false });
  const outcome = await restoreBackup({ env: envOf(site.url), dataDir: folder }, backup, { replace: true });
  await reconnect(site.url);
  await ensureAdmin(db, 'the first password');
  expect([outcome?.hasAdmin, await loadActor(db, admin.id)]).toEqual([false, undefined]);
});

test('over another installation, tokens wait for an admin, except those for alerts', async () => {
  const other = await createDatabase(process.env.NOCTURNE_TEST_TEMPLATE);
  await reconnect(other.url);
  // Copies of the template are one installation until this differs.
  await db.run`update principals set created_at = now()`;
  const outcome = await restoreBackup({ env: envOf(other.url), dataDir: folder }, backup, { replace: true });
  await reconnect(other.url);
  expect(outcome).toMatchObject({ carriedOver: null, tokensSuspended: 6, hasAdmin: true });
  expect(await working()).toEqual(['alerts']);
  await confirmTokens(db, [tokens.kept!.id]);
  expect(await working()).toEqual(['kept', 'alerts']);
  await reconnect(site.url);
  await other.drop();
});

test('a database of version 0.1.0 is asked too, also if the first restore was killed after its commit', async () => {
  const { manifest } = JSON.parse(readFileSync(join(FIXTURES, '0.1.0.json'), 'utf8'));
  const dump = [readFileSync(join(FIXTURES, '0.1.0.sql'))];
  const old = await createDatabase();
  await reconnect(old.url);
  const tools = await toolsFor(db);
  await tools.runScript([...dump, "update public.principals set enabled = false where name = 'admin';"]);
  for (let round = 0; round < 2; round++) await tools.runScript(loadingScript(manifest, dump));
  await reconnect(old.url);
  expect((await quarantineRestored(db))?.carriedOver).toEqual(['The user admin stays disabled.']);
  await reconnect(site.url);
  await old.drop();
});
