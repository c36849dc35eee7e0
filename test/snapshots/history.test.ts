import type { Right } from '../../core/access/actor';
import { DeviceUnreachable } from '../../core/devices';
import { openSegment } from '../../features/logs/segments';
import { afterWrite, beforeWrite } from '../../features/snapshots/around-writes';
import { takeDueSnapshots } from '../../features/snapshots/schedule';
import { useEstate } from '../inventory/support';

const estate = useEstate();
const RUNNING = 'show running-config';
const config = (...lines: string[]) => ['hostname edge', 'interface Gi0/1', ...lines, 'end'].join('\n');
const ssh = { username: 'ops', password: 'quartz-heron-4417' };
const add = (name: string, fields = {}) => estate.add(name, { [RUNNING]: config() }, { ssh, ...fields });
const take = (...nodes: string[]) => estate.post('/v1/snapshots', { nodes });
const changed = (node: string, more = '') => estate.get(`/v1/what-changed?nodes=${node}${more}`);
const context = () => ({ ...estate.api.services, signal: new AbortController().signal });

/** Whether one step of the background job reads the node, once `seconds` have passed. */
async function isReadAfter(nodeId: number, seconds: number) {
  const age = `${seconds} seconds`;
  await estate.api.db.run`
    update snapshots set attempted_at = attempted_at - ${age}::interval, complete_at = complete_at - ${age}::interval
    where node_id = ${nodeId}`;
  estate.asked.length = 0;
  await takeDueSnapshots(context());
  return estate.asked.includes(nodeId);
}

test('a change is stored once, redacted, and a node that does not answer keeps its snapshot', async () => {
  const { outputs } = await add('one');
  expect((await changed('one', '&refresh=false')).gaps).toMatchObject([
    { problem: 'No snapshot has been taken' },
  ]);
  await take('one');
  outputs[RUNNING] = new DeviceUnreachable('one: no answer');
  expect((await changed('one')).items).toEqual([]);

  outputs[RUNNING] = config(' ip ospf authentication-key Sw0rdf1sh77');
  await take('one');
  const { items } = await changed('one');
  expect(items).toMatchObject([{ nature: 'setting', component: 'interface Gi0/1', before: null, by: null }]);
  expect(items[0].after).toMatch(/^ip ospf authentication-key \[secret:/);
  expect((await changed('one', '&since=now&refresh=false')).items).toEqual([]);
});

test('by default, changes are listed from an hour before the oldest active alarm', async () => {
  await add('alarming');
  await estate.post('/v1/intake/generic', { name: 'Down', node: 'alarming', severity: 'major' });
  const minutes = (Date.now() - Date.parse((await changed('alarming')).since)) / 60_000;
  expect(Math.round(minutes)).toBe(60);
});

test('a reader who cannot run commands sees no configuration or neighbour in a timeline', async () => {
  const { id } = await add('watched');
  await estate.api.db.run`
    insert into state_changes (node_id, first_seen_at, last_seen_at, part, nature, component, key, before, after)
    select ${id}, now(), now() - interval '1 minute', part, 'state', 'Gi0/1', 'value', 'old', 'new'
    from unnest(array['configuration', 'lldp', 'interfaces']) as part`;
  const incident = await estate.post('/v1/incidents', { object: id, title: 'Slow' });
  const shownTo = async (rights: Right[]) => {
    const reader = await estate.api.asUser({ rights, grants: { read: [id] } });
    const { entries } = (await reader.get(`/v1/incidents/${incident.id}/timeline`)).body;
    return entries
      .find(({ kind }) => kind === 'what-changed')
      .detail.match(/^\w+/gm)
      .sort();
  };
  expect(await shownTo(['use-assistant'])).toEqual(['configuration', 'interfaces', 'lldp']);
  expect(await shownTo([])).toEqual(['interfaces']);
});

test('a node is read when it is new, after its interval and after a write, but not twice in 30 seconds', async () => {
  const { id } = await add('regular');
  expect([await isReadAfter(id, 0), await isReadAfter(id, 7200), await isReadAfter(id, 7200)]).toEqual([
    true,
    false,
    true,
  ]);
  await afterWrite(context(), { id, name: 'regular' });
  expect([await isReadAfter(id, 0), await isReadAfter(id, 31), await isReadAfter(id, 31)]).toEqual([
    false,
    true,
    false,
  ]);
});

test('a node that fails is tried less and less often, and does not hold up a write', async () => {
  const { id, outputs } = await add('failing');
  await take('failing');
  outputs['show version'] = new DeviceUnreachable('failing: no answer');
  await estate.api.db
    .run`update snapshots set taken_at = taken_at - interval '1 minute' where node_id = ${id}`;
  await beforeWrite(context(), { id, name: 'failing', platform: 'ios' });
  await estate.api.db.run`update credentials set updated_at = now() - interval '1 day'`;
  const attempts = [];
  for (const seconds of [200, 101, 301, 300]) attempts.push(await isReadAfter(id, seconds));
  expect(attempts).toEqual([false, true, false, true]);
});

test('a tag on a container turns snapshots off below it', async () => {
  const quiet = await estate.post('/v1/objects', {
    class: 'container',
    name: 'Quiet',
    tags: ['no-snapshots'],
  });
  const { id } = await add('off', { parentId: quiet.id });
  expect(await isReadAfter(id, 0)).toBe(false);
  expect((await take('Quiet')).failed).toEqual([
    { nodes: ['off'], problem: expect.stringContaining('turned off') },
  ]);
  expect(estate.asked).not.toContain(id);
});

test('a snapshot waits for an open terminal, whose user may have made the change', async () => {
  const { db } = estate.api;
  const { id, outputs } = await add('typed');
  await take('typed');
  await db.run`insert into terminals (user_name, node_id, node_name, endpoint) values ('admin', ${id}, 'typed', '')`;
  outputs[RUNNING] = config(' shutdown');
  expect(await isReadAfter(id, 86_400)).toBe(false);
  await db.run`update terminals set closed_at = now()`;
  expect(await isReadAfter(id, 0)).toBe(true);
  expect((await changed('typed')).items[0].by.summary).toMatch(/^possibly admin, in terminal \d+$/);
});

test("a deleted node's changes stay with the container above it, with their author", async () => {
  const { db, admin } = estate.api;
  const site = await estate.post('/v1/objects', { class: 'container', name: 'site' });
  const rack = await estate.post('/v1/objects', { class: 'container', name: 'rack', parentId: site.id });
  const { id, outputs } = await add('gone', { parentId: rack.id });
  await take('gone');
  await db.run`
    insert into terminals (user_name, node_id, node_name, endpoint, closed_at) values ('admin', ${id}, 'gone', '', now())`;
  outputs[RUNNING] = config(' shutdown');
  await take('gone');
  const incident = await estate.post('/v1/incidents', { object: id, title: 'Down' });
  const [change] = (await changed('gone')).items;
  expect(change.by).toMatchObject({ user: 'admin' });

  for (const [deleted, keeper] of [
    [id, rack.id],
    [rack.id, site.id],
  ]) {
    await admin.delete(`/v1/objects/${deleted}`);
    expect((await changed('site')).items).toEqual([{ ...change, nodeId: keeper, node: 'gone (deleted)' }]);
  }
  const { entries } = await estate.get(`/v1/incidents/${incident.id}/timeline`);
  expect(entries[0].title).toBe('A snapshot of gone (deleted) showed 1 change');
  const outsider = await estate.api.asUser({
    rights: ['use-assistant'],
    grants: { read: [(await add('other')).id] },
  });
  expect((await outsider.get('/v1/what-changed?refresh=false')).body.items).toEqual([]);
});

test('a log line about a changed configuration brings a snapshot, and names the user', async () => {
  const { db } = estate.api;
  const { id, outputs } = await add('logged');
  await isReadAfter(id, 0);
  outputs[RUNNING] = config(' shutdown');
  await db.transaction((tx) => openSegment(tx));
  await db.run`
    insert into log_lines (id, time, object_id, pattern, log, code, message)
    select last_id + 1, now(), ${id}, 0, 'syslog', 'SYS-5-CONFIG_I', 'Configured from console by noc on vty0' from log_segments`;
  expect(await isReadAfter(id, 31)).toBe(true);
  expect((await changed('logged')).items[0].by).toMatchObject({ kind: 'log', user: 'noc' });
});
