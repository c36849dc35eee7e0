import fc from 'fast-check';
import { updateObject } from '../../core/estate/edit-objects';
import { findNode, findObject, selectNodes } from '../../core/estate/objects';
import { type Estate, namesOf, startEstate } from './support';

let estate: Estate;
beforeAll(async () => {
  estate = await startEstate();
});
afterAll(() => estate.close());

test('a node is created under the root, and a change keeps what it leaves out', async () => {
  const id = await estate.node('web-1', {
    tags: ['prod', 'PROD'],
    ssh: { port: 2222, username: 'ops', password: 'hunter-two' },
  });
  const { body } = await estate.admin.patch(`/v1/objects/${id}`, {
    aliases: ['www'],
    ssh: { legacyAlgorithms: true },
  });
  expect(body).toMatchObject({
    parentId: 1,
    tags: ['PROD'],
    aliases: ['www'],
    status: 'unknown',
    login: 'own',
  });
  expect(body.ssh).toEqual({ port: 2222, legacyAlgorithms: true });
});

test.each([
  [{ class: 'node', name: 'bad' }, 'address'],
  [{ class: 'node', name: 'bad', address: '127.0.0.1:22' }, 'address'],
  [{ class: 'node', name: 'bad', address: '127.0.0.300' }, 'address'],
  [{ class: 'node', name: 'two\nlines', address: '127.0.0.1' }, 'name'],
  [{ class: 'node', name: 'bad', address: '127.0.0.1', platform: 'dos' }, 'platform'],
  [{ class: 'node', name: 'bad', address: '127.0.0.1', ssh: { password: 'p' } }, 'ssh.username'],
  [{ class: 'node', name: 'bad', address: '127.0.0.1', ssh: { pasword: 'p' } }, 'pasword'],
  [{ class: 'node', name: 'bad', address: '127.0.0.1', responsibleIds: [999] }, 'responsibleIds'],
  [{ class: 'container', name: 'bad', ssh: { port: 22 } }, 'port'],
  [{ class: 'interface', name: 'bad' }, 'parentId'],
])('%j is refused by its field and leaves nothing behind', async (object, field) => {
  const { status, body } = await estate.admin.post('/v1/objects', object);
  expect([status, body.reason]).toEqual([400, expect.stringContaining(field)]);
  expect((await estate.admin.get('/v1/objects/bad')).status).toBe(404);
});

test('node names are unique in any letter case', async () => {
  await estate.node('unique');
  await expect(estate.node('UNIQUE')).rejects.toThrow('409: name');
});

test('an object is found by id, name, alias or address, and a name wins', async () => {
  const { db, admin } = estate;
  const core = await estate.node('Core-1', { aliases: ['Spine', 'edge-1'], address: '127.0.9.1' });
  const edge = await estate.node('edge-1', { aliases: ['spine'] });
  await estate.create({ class: 'interface', name: 'lo0', parentId: core, address: '127.0.9.1' });

  for (const ref of [core, String(core), ' CORE-1 ', '127.0.9.1']) {
    expect((await findObject(db, admin.actor, ref)).id).toBe(core);
  }
  expect((await findNode(db, admin.actor, 'edge-1')).id).toBe(edge);
  await expect(findNode(db, admin.actor, 'spine')).rejects.toThrow(/ambiguous.*Core-1.*edge-1/);
  await expect(findNode(db, admin.actor, 'lo0')).rejects.toMatchObject({ kind: 'not-found' });
  await expect(findNode(db, admin.actor, '99999999999')).rejects.toMatchObject({ kind: 'not-found' });
});

test("a name that is also another node's id is not guessed at", async () => {
  const first = await estate.node('numbered');
  await estate.node(String(first));
  await expect(findNode(estate.db, estate.admin.actor, String(first))).rejects.toThrow('ambiguous');
  expect((await findNode(estate.db, estate.admin.actor, first)).name).toBe('numbered');
});

test('a fleet is the nodes that meet every criterion', async () => {
  const parentId = await estate.container('Fleet', { tags: ['Berlin'] });
  await estate.node('fleet-b', { parentId, platform: 'ios' });
  await estate.node('fleet-a', { parentId });
  const select = async (selector) => namesOf(await selectNodes(estate.db, estate.admin.actor, selector));

  expect(await select({ container: 'fleet' })).toEqual(['fleet-a', 'fleet-b']);
  expect(await select({ tag: 'berlin', platform: 'ios' })).toEqual(['fleet-b']);
  expect(await select({ names: ['fleet-a', 'FLEET-A'] })).toEqual(['fleet-a']);
  expect(await select({ names: [] })).toEqual([]);
  await expect(select({ names: ['fleet-a', 'fleet-z'] })).rejects.toThrow('fleet-z');
  await expect(select({ container: 'nowhere' })).rejects.toThrow('nowhere');
});

test('search puts the exact match first and takes wildcards as text', async () => {
  for (const name of ['old-sw1', 'sw10', 'sw1']) await estate.node(name);
  const search = async (name: string) => (await estate.admin.post('/v1/objects/search', { name })).body;
  expect(namesOf(await search('SW1'))).toEqual(['sw1', 'sw10', 'old-sw1']);
  expect(await search('sw10')).toEqual([{ id: expect.any(Number), name: 'sw10', class: 'node', within: '' }]);
  expect(await search('%')).toEqual([]);
});

test('a list is paged', async () => {
  const parentId = await estate.container('Paged');
  for (const name of ['p1', 'p2', 'p3']) await estate.node(name, { parentId });
  const first = (await estate.admin.get(`/v1/objects?parentId=${parentId}&limit=2`)).body;
  const second = (await estate.admin.get(`/v1/objects?parentId=${parentId}&limit=2&after=${first.next}`))
    .body;
  expect([namesOf(first.items), namesOf(second.items), second.next]).toEqual([['p1', 'p2'], ['p3'], null]);
});

test('responsible users come nearest first', async () => {
  const [owner, team] = [await estate.asUser({ name: 'owner' }), await estate.asUser({ name: 'team' })];
  const parentId = await estate.container('Owned', { responsibleIds: [team.id] });
  const id = await estate.node('owned-1', { parentId, responsibleIds: [owner.id] });
  expect(namesOf((await estate.admin.get(`/v1/objects/${id}`)).body.responsible)).toEqual(['owner', 'team']);
});

test("after any moves, also concurrent ones, each path is its parent's path and its own id", async () => {
  const ids: number[] = [];
  for (const name of 'abcde') ids.push(await estate.container(`moved-${name}`));
  const editor = { ...estate.services, actor: estate.admin.actor };
  const move = ([id, parentId]: [number, number]) =>
    updateObject(editor, id, { parentId }).catch((error) => expect(error.message).toContain('into itself'));
  const moves = fc.array(fc.tuple(fc.constantFrom(...ids), fc.constantFrom(1, ...ids)), { maxLength: 5 });

  await fc.assert(
    fc.asyncProperty(moves, async (batch) => {
      await Promise.all(batch.map(move));
      const wrong = await estate.db.column`
        select child.id from objects child join objects parent on parent.id = child.parent_id
        where child.path <> parent.path || child.id`;
      expect(wrong).toEqual([]);
    }),
    { seed: 3, numRuns: 25 },
  );
});

test('the tree has a depth limit, for a new object and for a moved subtree', async () => {
  let parentId = 1;
  for (let level = 2; level <= 31; level++) parentId = await estate.container('deep', { parentId });
  const tall = await estate.container('tall');
  await estate.container('inner', { parentId: tall });
  expect((await estate.admin.patch(`/v1/objects/${tall}`, { parentId })).body.reason).toContain('32 levels');
  const last = await estate.container('deep', { parentId });
  await expect(estate.container('deep', { parentId: last })).rejects.toThrow('32 levels');
});

test('deleting takes its login, keeps its alarms, and takes a full container only when asked', async () => {
  const { admin, db } = estate;
  const parentId = await estate.container('Doomed');
  const id = await estate.node('doomed-1', { parentId, ssh: { username: 'doomed', password: 'hunter-two' } });
  await estate.create({ class: 'interface', name: 'eth0', parentId: id });
  await estate.asUser({ grants: { read: [id] } });
  await estate.polled(id, 'missed', 'missed');

  expect((await admin.delete(`/v1/objects/${parentId}`)).status).toBe(409);
  expect((await admin.delete(`/v1/objects/${parentId}?recursive=true`)).status).toBe(204);
  expect((await admin.get(`/v1/objects/${id}`)).status).toBe(404);
  expect((await admin.get('/v1/alarms?state=all')).body.items).toMatchObject([
    { objectId: 1, state: 'terminated' },
  ]);
  expect(await db.column`select id from credentials where username = 'doomed'`).toEqual([]);
  expect((await admin.delete('/v1/objects/1?recursive=true')).status).toBe(400);
});

test('a jump host cannot form a loop, nor be deleted while in use', async () => {
  const bastion = await estate.node('bastion');
  const inner = await estate.node('inner-1', { ssh: { jumpHostId: bastion } });
  const loop = await estate.admin.patch(`/v1/objects/${bastion}`, { ssh: { jumpHostId: inner } });
  expect(loop.body.reason).toContain('through itself');
  expect((await estate.admin.delete(`/v1/objects/${bastion}`)).status).toBe(409);
  await estate.admin.patch(`/v1/objects/${inner}`, { ssh: { jumpHostId: null } });
  expect((await estate.admin.delete(`/v1/objects/${bastion}`)).status).toBe(204);
});
