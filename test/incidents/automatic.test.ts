import { clearAlarms } from '../../core/estate/alarms';
import { followAlarms } from '../../features/incidents/automatic';
import { useEstate } from './support';

const { api, ok, items, add, node, alarm, rule, process, set } = useEstate();
beforeEach(() => api.db.run`delete from alarms`);

async function incidents(query = 'state=all') {
  await followAlarms(api.db);
  return (await items(`/v1/incidents?${query}`)).reverse();
}

async function port(nodeId: number, name: string, address: string) {
  const { id } = await add('interface', { parentId: nodeId, name });
  await api.db.run`
    insert into interface_details (object_id, key, state, addresses) values (${id}, ${name}, 'up', ${[address]}::inet[])`;
  return id;
}

test('a major alarm opens an incident, which resolves with it unless a person has touched it', async () => {
  await alarm((await node()).id, { key: 'left', message: 'Left alone' });
  await alarm((await node()).id, { key: 'touched', message: 'Commented on' });
  await alarm((await node()).id, { severity: 'minor' });
  await alarm((await node({ managed: false })).id);
  const [, touched, ...others] = await incidents();
  expect(others).toEqual([]);
  await ok(api.admin.post(`/v1/incidents/${touched.id}/comments`, { text: 'Looking' }));

  await clearAlarms(api.db, ['left', 'touched']);
  expect(await incidents()).toMatchObject([
    { title: 'Left alone', state: 'resolved' },
    { title: 'Commented on', state: 'open' },
  ]);
});

test('nothing opens while the setting is off, and an alarm that a person took out stays out', async () => {
  await set('Incidents.Automatic', false);
  const alarmId = await alarm((await node()).id);
  expect(await incidents()).toEqual([]);
  await set('Incidents.Automatic', true);
  const [{ id }] = await incidents();
  await ok(api.admin.delete(`/v1/incidents/${id}/alarms/${alarmId}`));
  expect(await incidents()).toMatchObject([{ id, alarmCount: 0 }]);
});

test('an alarm that flaps is one incident', async () => {
  const { id } = await node();
  for (let flaps = 1; flaps <= 3; flaps++) {
    await alarm(id, { key: 'flap' });
    expect(await incidents()).toMatchObject([{ state: 'open', alarmCount: flaps }]);
    await clearAlarms(api.db, ['flap']);
    expect(await incidents()).toMatchObject([{ state: 'resolved' }]);
  }
});

test("an event rule's title wins, although the alarm opened the incident first", async () => {
  await rule({ events: ['SYS_ALARM_RAISED'], incident: { title: 'From the rule' } });
  await alarm((await node()).id);
  await incidents();
  await process();
  expect(await incidents()).toMatchObject([{ title: 'From the rule', alarmCount: 1 }]);
});

describe('the two ends', () => {
  let subnet = 0;
  async function pair() {
    const [a, b] = [await node(), await node()];
    const [near, far] = [`198.51.100.${subnet}`, `198.51.100.${subnet + 1}`];
    subnet += 2;
    return {
      a,
      b,
      near,
      far,
      portOfA: await port(a.id, 'eth1', `${near}/31`),
      portOfB: await port(b.id, 'eth2', `${far}/31`),
    };
  }
  type Pair = Awaited<ReturnType<typeof pair>>;
  const says = (objectId: number, message: string, labels = {}) =>
    alarm(objectId, { message, details: { labels } });

  test.each<[string, number, (pair: Pair) => (() => Promise<unknown>)[]]>([
    [
      'of a session, by address',
      1,
      ({ a, b, near, far }) => [
        () => says(a.id, `BGP neighbor ${far} is down.`),
        () => says(b.id, 'Down', { peer: near }),
      ],
    ],
    [
      'of a session, by name',
      1,
      ({ a, b }) => [
        () => says(a.id, `OSPF adjacency to ${b.name} lost`),
        () => says(b.id, `OSPF adjacency to ${a.name} lost`),
      ],
    ],
    [
      'of a link, by its subnet',
      1,
      ({ portOfA, b }) => [() => says(portOfA, 'Down'), () => says(b.id, 'Interface eth2 is down')],
    ],
    [
      'of a cable, by LLDP',
      1,
      ({ a, b }) => [
        async () => {
          await api.db.run`
          insert into neighbours (node_id, protocol, local_port, local_key, name, port, port_key)
          values (${a.id}, 'lldp', 'swp1', 'swp1', ${b.name}, 'swp9', 'swp9')`;
          await says(a.id, 'swp1 is down');
        },
        () => says(b.id, 'swp9 is down'),
      ],
    ],
    [
      'when one node turns out to be dead',
      1,
      ({ a, b }) => [
        () => says(a.id, 'eth1 is down'),
        async () => {
          await api.db.run`insert into reachability (node_id, state) values (${b.id}, 'down')`;
          await says(b.id, 'It does not answer');
        },
      ],
    ],
    [
      'not of a link and a full disk',
      2,
      ({ a, b }) => [() => says(a.id, 'eth1 is down'), () => says(b.id, 'The disk is full')],
    ],
    [
      'not of hosts that only name each other',
      2,
      ({ a, b }) => [
        () => says(a.id, `Backup to ${b.name} is slow`),
        () => says(b.id, `Login from ${a.name} failed`),
      ],
    ],
  ])('%s: %d incident(s)', async (_, count, steps) => {
    for (const step of steps(await pair())) {
      await step();
      await incidents();
    }
    expect(await incidents()).toHaveLength(count);
  });
});

test('deleting a site and a user loses no history', async () => {
  const site = await add('container');
  const doomed = await node({ parentId: (await add('container', { parentId: site.id })).id });
  const alarmIds = [await alarm(doomed.id, { message: 'Disk full' })];
  const [{ id }] = await incidents();
  alarmIds.push(await alarm((await node()).id));
  await ok(api.admin.post(`/v1/incidents/${id}/alarms`, { alarmIds }));
  const user = await api.asUser({ name: 'leaver', grants: { read: [1] } });
  await ok(user.post(`/v1/incidents/${id}/comments`, { text: 'It was the <b>log</b>' }));
  expect(await ok(api.admin.get(`/v1/objects/${site.id}`))).toMatchObject({
    nodesBelow: 1,
    containersBelow: 1,
  });

  await ok(api.admin.delete(`/v1/objects/${site.id}?recursive=true`));
  expect(await ok(api.admin.delete(`/v1/users/${user.id}`))).toEqual({ outcome: 'disabled' });
  const title = `${doomed.name} (deleted): Disk full`;
  expect(await ok(api.admin.get(`/v1/incidents/${id}`))).toMatchObject({
    title,
    state: 'open',
    alarms: [{ state: 'outstanding' }, { state: 'terminated', message: title }],
    comments: [{ author: 'leaver' }],
  });
  expect((await ok(api.admin.get(`/v1/incidents/${id}/export`))).markdown).toContain(
    `(leaver) · It was the \\<b\\>log`,
  );
});
