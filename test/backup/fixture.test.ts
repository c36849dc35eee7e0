import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { Database } from '../../core/store/db';
import { loadingScript } from '../../features/backup/commands/archive/load';
import { toolsFor } from '../../features/backup/commands/archive/tools';
import { createLinuxHost } from '../../lab/linux';
import { startLabSsh } from '../../lab/ssh';
import { createDatabase } from '../support/database';
import { eventually } from '../support/eventually';
import { LAB_PASSWORD, type Nocturne, replies, ssh, startNocturne } from '../support/nocturne';
import { countRows, FIXTURES, RESTART, TAGS } from './fixtures';

const versions = [...new Set(readdirSync(FIXTURES).map((file) => parse(file).name))];

// A failure here means that an upgrade would lose data or strand work. Mend it with a new migration.
// Only while a version is unreleased may `npm run record-release` record its fixture again.
describe.each(versions)('the data of version %s', (version) => {
  const { manifest, key, rows } = JSON.parse(readFileSync(join(FIXTURES, `${version}.json`), 'utf8'));
  let database: Awaited<ReturnType<typeof createDatabase>>;
  let loaded: Record<string, number>;
  let nocturne: Nocturne;
  const get = (path: string) => nocturne.ok(nocturne.admin.get(path));

  beforeAll(async () => {
    database = await createDatabase();
    const db = Database.open(database.url);
    const tools = await toolsFor(db);
    await tools.runScript(loadingScript(manifest, [readFileSync(join(FIXTURES, `${version}.sql`))]));
    loaded = await eventually(() => countRows(db));
    // The fixture is as old as its release, and must not be pruned as it is read.
    await db.run`insert into settings values ('AI.RunRetention', '36500')`;
    await db.close();
    // The restore is left as if it had been killed after its commit, for the first start to finish.
    nocturne = await startNocturne({ env: { DATABASE_URL: database.url, NOCTURNE_SECRET_KEY: key } });
  }, 120_000);
  afterAll(async () => {
    await nocturne?.stop();
    await database.drop();
  });

  test('loses no row', () => {
    // Migrations from 0.1.0 add an event template, and the settings that admins are asked about.
    const added = version === '0.1.0' && {
      event_templates: rows.event_templates + 1,
      settings: rows.settings + 3,
    };
    expect(loaded).toMatchObject({ ...rows, ...added, restores: 1, migrations: expect.any(Number) });
  });

  test('can be read through every route', async () => {
    const { paths } = await get('/openapi.json');
    const readable = Object.keys(paths).filter((path) => paths[path].get && path.startsWith('/v1/'));
    const failures: string[] = [];
    for (const path of new Set(
      readable.flatMap((each) => ['1', '2'].map((id) => each.replace(/\{\w+\}/g, id))),
    )) {
      const headers = { Authorization: `Bearer ${nocturne.admin.token}` };
      const response = await fetch(nocturne.url + path, { headers, redirect: 'manual' });
      await response.body?.cancel();
      if (response.status === 500) failures.push(path);
    }
    expect([readable.length > 100, failures]).toEqual([true, []]);
    expect(JSON.stringify(await get('/v1/runs/1'))).toContain('load average');
    expect((await get('/v1/ledger')).items).toMatchObject([{ command: RESTART, state: 'done' }]);
  });

  test('has work that goes on once it is released, with the stored credential', async () => {
    const server = await startLabSsh(createLinuxHost('web-1'), { username: 'ops', password: LAB_PASSWORD });
    await nocturne.ok(nocturne.admin.patch('/v1/objects/2', { ssh: { port: server.port } }));
    nocturne.script(replies({ calls: [ssh('web-1', RESTART)] }), TAGS.waiting);
    nocturne.script(replies(), TAGS.operator);
    nocturne.script(replies(), TAGS.nightly);

    const ids = (await get('/v1/holds')).items.map(({ id }) => id);
    expect(ids).toHaveLength(Object.keys(TAGS).length);
    await nocturne.ok(nocturne.admin.post('/v1/holds/release', { ids }));
    await nocturne.approve(await eventually(async () => (await get('/v1/approvals?state=pending')).items[0]));
    await eventually(async () => {
      const states = (await get('/v1/runs')).items.map(({ state }) => state);
      expect(states).toEqual(Array(rows.runs + 1).fill('completed'));
      return true;
    });
    expect(server.executed).toEqual([RESTART]);
    await server.close();
  });
});
