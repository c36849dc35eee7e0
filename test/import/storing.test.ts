import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { openCredential } from '../../core/access/credentials';
import { findNode } from '../../core/estate/objects';
import { define } from '../../features/import/commands/import';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
  await api.admin.post('/v1/credentials', { name: 'shared', username: 'ops', password: 'for tests' });
});
beforeEach(() => api.db.run`delete from objects where id <> 1`);
afterAll(() => api.close());

const load = (text: string, query = '', user = api.admin) =>
  user.post(`/v1/import${query}`, text, { 'Content-Type': 'text/csv' });
const node = (name: string) => findNode(api.db, api.admin.actor, name);
const login = async (name: string) =>
  openCredential(api.db, api.services.vault, (await node(name)).credentialId!);
const create = async (fields: object) => (await api.admin.post('/v1/objects', fields)).body.id as number;
/** Changes when any row is written, even with the same values. */
const everything = () => api.db.column`
  select xmin::text || objects::text from objects union all select xmin::text || credentials::text from credentials
  order by 1`;

const FILE = `Name,IP,OS,Region,Site,Role,User,Password,Enable,Jump host,Notes
gate,127.0.0.1,debian,North,Oslo,,ops,hunter2-a,,,
r1,127.0.0.2:2222,ios,north,OSLO,"edge, bgp",ops,hunter2-b,hunter2-c,gate,try hunter2-b
r2,127.0.0.3,,,,,,,,,`;

test('nodes arrive with their containers, tags, jump hosts and encrypted logins', async () => {
  const { body } = await load(FILE, '?credential=shared');
  expect(body).toMatchObject({ format: 'csv', created: 3, containers: ['North', 'North/Oslo'] });
  const gate = await node('gate');
  expect(await node('r1')).toMatchObject({
    parentId: gate.parentId,
    platform: 'ios',
    tags: ['edge', 'bgp'],
    ssh: { port: 2222, jumpHostId: gate.id },
  });
  expect(gate.path).toHaveLength(4);
  expect(await login('r1')).toMatchObject({ password: 'hunter2-b', enablePassword: 'hunter2-c' });
  expect(await login('r2')).toMatchObject({ password: 'for tests' });
  const audit = (await api.db.all`select * from audit where operation = 'import-nodes'`).at(-1);
  expect(audit).toMatchObject({ details: { created: 3 } });
  expect(JSON.stringify([body, audit, await everything()])).not.toContain('hunter2');
});

test('a second import writes nothing, also when it runs beside the first', async () => {
  const replies = await Promise.all([load(FILE), load(FILE)]);
  expect(replies.map(({ body }) => body.created).sort()).toEqual([0, 3]);
  const before = await everything();
  expect((await load(FILE)).body).toMatchObject({ created: 0, updated: 0, unchanged: 3, containers: [] });
  expect(await everything()).toEqual(before);
});

test('an update keeps what the file does not say', async () => {
  await load(FILE);
  const { parentId } = await node('r1');
  const { body } = await load(
    'name,tags,user,password,site\nR1,core,ops,new one,Bergen',
    '?credential=shared',
  );
  expect(body).toMatchObject({ nodes: [{ changes: ['tags', 'login'] }], containers: [] });
  expect(body.notes[0].text).toContain('not moved');
  expect(await node('r1')).toMatchObject({ address: '127.0.0.2', parentId, tags: ['edge', 'bgp', 'core'] });
  await load('r1', '?credential=shared');
  expect(await login('r1')).toMatchObject({ password: 'new one', enablePassword: 'hunter2-c' });
});

async function placeOf(name: string) {
  const above = (await node(name)).path.slice(1, -1);
  const names = await api.db
    .column`select name from objects where id = any(${above}) order by cardinality(path)`;
  return names.join('/');
}

test('with move, a node goes to its site, unless it is already below that site', async () => {
  await load('name,ip,site\na,127.0.0.1,\nb,127.0.0.2,Oslo\nc,127.0.0.3,Oslo');
  const parentId = await create({ class: 'container', name: 'Core', parentId: (await node('b')).parentId });
  await api.admin.patch(`/v1/objects/${(await node('b')).id}`, { parentId });
  const { body } = await load('name,site\na,Bergen\nb,oslo\nc,', '?move=true');
  expect(body).toMatchObject({ updated: 1, unchanged: 2, containers: ['Bergen'], notes: [] });
  expect(body.nodes[0]).toMatchObject({ changes: ['container'], container: 'Bergen' });
  expect(await Promise.all(['a', 'b', 'c'].map(placeOf))).toEqual(['Bergen', 'Oslo/Core', 'Oslo']);
});

test('a site that was moved is found again, unless two containers have its name', async () => {
  await load('name,ip,site\na,127.0.0.1,Oslo\nb,127.0.0.2,Bern');
  const [oslo, bern] = [(await node('a')).parentId, (await node('b')).parentId];
  for (const parentId of [oslo, bern]) await create({ class: 'container', name: 'Core', parentId });
  await api.admin.patch(`/v1/objects/${oslo}`, {
    parentId: await create({ class: 'container', name: 'North' }),
  });
  const { body } = await load(
    'name,ip,site\na,127.0.0.1,Oslo\nc,127.0.0.3,OSLO\nd,127.0.0.4,Core',
    '?move=true',
  );
  expect(body.notes).toMatchObject([{ line: 3, text: 'The container OSLO was found in North, and is used' }]);
  expect(await Promise.all(['a', 'c', 'd'].map(placeOf))).toEqual(['North/Oslo', 'North/Oslo', 'Core']);
});

test('a dry run reports what the import would, and a late fault leaves nothing behind', async () => {
  const before = await everything();
  const preview = await load(FILE, '?dryRun=true');
  const failed = await load('name,ip\na,127.0.0.1\nb,127.0.0.300');
  expect(failed.body.reason).toContain('line 3: address');
  expect(await everything()).toEqual(before);
  expect(preview.body).toEqual({ ...(await load(FILE)).body, dryRun: true });
});

test('a jump host that exists is used as it is, and cannot close a loop', async () => {
  const gate = await create({ class: 'node', name: 'gate', address: '127.0.0.1' });
  expect((await load('Host a.invalid\n ProxyJump 127.0.0.1\nHost *\n Port 2200')).body.created).toBe(1);
  expect([(await node('a.invalid')).ssh.jumpHostId, (await node('gate')).ssh]).toEqual([gate, {}]);
  expect((await load('name,jump host\ngate,a.invalid')).body.reason).toMatch(/line 2: .*through itself/);
  expect((await node('gate')).ssh).toEqual({});
});

test('it takes the rights that editing each object would', async () => {
  const ssh = { username: 'ops', password: 'for tests' };
  const own = await create({ class: 'container', name: 'Own' });
  await create({ class: 'container', name: 'Guarded', parentId: own, ssh });
  await create({ class: 'node', name: 'hidden', address: '127.0.0.7' });
  await create({ class: 'node', name: 'mine', address: '127.0.0.8', parentId: own, ssh });
  const editor = await api.asUser({ grants: { modify: [own] } });
  const viewer = await api.asUser({ grants: { read: [1] } });
  const before = await everything();

  for (const [text, query, user] of [
    ['a.invalid', '', editor],
    ['a.invalid', '?parent=Own', viewer],
    ['a.invalid', '?parent=Own&credential=shared', editor],
    ['hidden', '?parent=Own&dryRun=true', editor],
    ['name,site\na.invalid,Guarded', '?parent=Own', editor],
    ['name,ip\nmine,127.0.0.9', '?parent=Own', editor],
    ['name,os\nmine,linux', '?parent=Own', editor],
    ['name,jump host\na.invalid,mine', '?parent=Own', editor],
  ] as const) {
    expect([text, query, (await load(text, query, user)).status]).toEqual([text, query, 403]);
  }
  const viaHidden = await load('name,jump host\na.invalid,hidden', '?parent=Own', editor);
  expect(viaHidden.body.reason).toMatch(/line 2: the name hidden is taken/);
  expect(await everything()).toEqual(before);

  const withLogins =
    'name,ip,site,user,password\na,127.0.0.9,Guarded,me,own one\nmine,127.0.0.10,,me,own one';
  expect((await load(withLogins, '?parent=Own', editor)).body).toMatchObject({ created: 1, updated: 1 });
});

test('the command previews and imports a file in the encoding that it is told', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-import-'));
  const file = join(folder, 'nodes.txt');
  process.env.NOCTURNE_TOKEN = api.admin.token;
  async function nocturne(...args: string[]) {
    const log = jest.spyOn(console, 'log').mockImplementation(() => {});
    const command = new Command();
    define(command);
    await command.parseAsync([file, '--server', api.url, ...args], { from: 'user' });
    return log.mock.lastCall?.[0];
  }
  try {
    writeFileSync(file, '\ufeffName\tIP\tSite\nr1\t127.0.0.1\tTromsø', 'utf16le');
    expect(await nocturne('--dry-run')).toContain('Tromsø');
    writeFileSync(file, 'Name\tIP\tSite\nr1\t127.0.0.1\tTromsø', 'latin1');
    await expect(nocturne()).rejects.toThrow('not UTF-8');
    await expect(nocturne('--encoding', 'morse')).rejects.toThrow('"morse" is not supported');
    expect(await nocturne('--encoding', 'windows-1252', '--dry-run')).toMatch(
      /create +r1 +127.0.0.1 .*Tromsø.*dry run/s,
    );
    writeFileSync(file, '\ufeffName,IP\nr1,127.0.0.1');
    expect(await nocturne()).toContain('1 new node, 0 updated');
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.each([
  'Name,Primary IP\nsw1,127.0.1.1/24\nPanel A,\nPanel B,',
  JSON.stringify({
    _meta: { hostvars: { sw1: { ansible_host: '127.0.1.1' }, 'Panel B': { ansible_host: 'Panel B' } } },
    ungrouped: { hosts: ['Panel A', 'Panel B', 'sw1'] },
  }),
])('hosts without an address are left out and named (%#)', async (file) => {
  const { body } = await load(file);
  expect(body.nodes).toMatchObject([{ name: 'sw1', address: '127.0.1.1' }]);
  expect(body.notes).toMatchObject([
    { count: 2, text: expect.stringMatching(/no address: Panel ., Panel .$/) },
  ]);
});

test('a node that exists needs no address in the file, but a file of nothing usable is refused', async () => {
  expect((await load('name,tags\nHall switch,floor1')).body.reason).toContain('no address: Hall switch');
  await create({ class: 'node', name: 'Hall switch', address: '127.0.1.2' });
  expect((await load('name,tags\nHall switch,floor1')).body).toMatchObject({ updated: 1, notes: [] });
});
