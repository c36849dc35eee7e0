import { recordProbes } from '../../core/estate/reachability';
import { useEstate } from './support';

const { api, ok, items, add, node, alarm, rule, process, analyse, set, titles } = useEstate();

const onAlarms = (incident: object = {}) =>
  rule({ events: ['SYS_ALARM_RAISED', 'SYS_ALARM_ESCALATED'], incident });
const alarmCounts = async () => (await items('/v1/incidents')).map(({ alarmCount }) => alarmCount).reverse();
const inGroup = (group: string) => ({ details: { group } });
const analysesOf = ({ id }: { id: number }) => items(`/v1/incidents/${id}/analyses`);

test('alarms that share a node or a group give one incident, named after the worst', async () => {
  await onAlarms();
  const [first, second, apart] = [await node(), await node(), await node()];
  const port = await add('interface', { parentId: first.id });
  await alarm(port.id);
  await alarm(first.id, { ...inGroup('rack'), severity: 'critical', message: 'No power' });
  await process();
  await alarm(second.id, inGroup('rack'));
  await alarm(null, inGroup('rack'));
  await alarm(apart.id, { ...inGroup('rack'), source: 'another sender' });
  await process();

  expect(await alarmCounts()).toEqual([4, 1]);
  expect((await items('/v1/incidents')).at(-1)).toMatchObject({ title: 'No power', object: first.name });
});

test('an alarm opens a new incident after the window, or once the old one is resolved; an escalation never does', async () => {
  await onAlarms();
  const host = await node();
  await alarm(host.id, { key: 'escalating' });
  await process();
  await api.db.run`update incident_causes set seen_at = now() - interval '16 minutes'`;
  await alarm(host.id);
  await process();
  const [newer] = await items('/v1/incidents');
  await ok(api.admin.post(`/v1/incidents/${newer.id}/state`, { state: 'resolved' }));
  await alarm(host.id);
  await process();
  expect(await alarmCounts()).toEqual([1, 1]);

  await api.db.run`delete from incident_causes`;
  await alarm(host.id, { key: 'escalating', severity: 'critical' });
  await process();
  expect(await alarmCounts()).toEqual([1, 1]);
});

test('incidents that turn out to share a cause are merged, except those that a person has worked on', async () => {
  await onAlarms({ analyze: true });
  const hosts = [await node(), await node(), await node()];
  for (const host of hosts) await alarm(host.id);
  await process();
  const [worked, ...others] = await items('/v1/incidents');
  await ok(api.admin.post(`/v1/incidents/${worked.id}/comments`, { text: 'On it' }));
  for (const host of hosts) await alarm(host.id, inGroup('site'));
  await process();

  expect(await items('/v1/incidents')).toMatchObject([{ id: worked.id, alarmCount: 6 }]);
  expect(await items('/v1/incidents?state=closed')).toMatchObject(
    others.map(() => ({ mergedInto: worked.id })),
  );
  expect(await api.db.column`select incident_id from analyses`).toEqual([worked.id]);
});

describe('nodes behind a dead switch', () => {
  async function site() {
    await onAlarms({ analyze: true });
    const [core, edge, ...hosts] = [await node(), await node(), await node(), await node(), await node()];
    for (const { id } of [core, edge, ...hosts])
      await api.db.run`insert into reachability (node_id, state) values (${id}, 'up')`;
    for (const { name } of [core, ...hosts]) {
      await api.db.run`
        insert into neighbours (node_id, protocol, local_port, local_key, name) values (${edge.id}, 'lldp', ${name}, ${name}, ${name})`;
    }
    async function fail(...nodes: { id: number }[]) {
      const probes = nodes.map(({ id }) => ({ id, outcome: 'missed' as const, detail: 'no answer' }));
      for (const _ of [1, 2]) await recordProbes(api.db, probes);
      await process();
    }
    return { edge, hosts, fail };
  }

  test('give one incident, named after the switch', async () => {
    const { edge, hosts, fail } = await site();
    await fail(...hosts.slice(1), edge);
    await fail(hosts[0]!);
    expect(await items('/v1/incidents?state=all')).toMatchObject([{ object: edge.name, alarmCount: 4 }]);
  });

  test('give one incident and one analysis also when the switch is noticed last', async () => {
    const { edge, hosts, fail } = await site();
    await fail(...hosts);
    expect(await alarmCounts()).toEqual([1, 1, 1]);
    await fail(edge);
    expect(await alarmCounts()).toEqual([4]);
    const [incidentId, ...more] = await api.db.column`select incident_id from analyses`;
    expect(more).toEqual([]);
    expect(await ok(api.admin.get(`/v1/incidents/${incidentId}/topology`))).toMatchObject({
      consequenceOf: { object: edge.name },
      peers: [{ name: edge.name, status: 'critical' }],
    });
  });
});

test('the analysis waits for the storm to gather, and later alarms start no second one', async () => {
  await onAlarms({ analyze: true, depth: 'thorough', prompt: 'Mind the UPS.' });
  const host = await node();
  await alarm(host.id, { message: 'First sign' });
  await process();
  expect(await analyse()).toMatchObject({ kind: 'wait', waitMs: expect.any(Number) });
  await alarm(host.id, { message: 'Second sign' });
  await process();
  const [incident] = await items('/v1/incidents');
  expect(await analysesOf(incident)).toMatchObject([{ state: 'waiting' }]);

  await api.db.run`update incidents set last_joined_at = now() - interval '31 seconds'`;
  expect(await analyse()).toEqual({ kind: 'end' });
  await alarm(host.id);
  await process();
  await analyse();
  expect(await analysesOf(incident)).toMatchObject([{ state: 'running', depth: 'thorough' }]);
  const [task] = await items('/v1/tasks');
  expect(await ok(api.admin.get(`/v1/tasks/${task.id}`))).toMatchObject({
    owner: 'ai-operator',
    modelSlot: 'analytical',
    prompt: expect.stringMatching(/Be thorough.*Mind the UPS.*<data>.*First sign.*Second sign/s),
  });
});

test('past the hourly cap analyses wait, visibly, and the worst goes first', async () => {
  await set('Incidents.AnalysisDelaySeconds', 0);
  await set('Incidents.AnalysesPerHour', 1);
  await onAlarms({ analyze: true });
  for (const severity of ['minor', 'critical', 'major'] as const) {
    await alarm((await node()).id, { severity });
    await process();
  }
  await analyse();
  await analyse();
  const [major, critical, minor] = await items('/v1/incidents');
  expect(await analysesOf(critical)).toMatchObject([{ state: 'running', cappedUntil: null }]);
  expect(await analysesOf(minor)).toMatchObject([{ state: 'waiting', cappedUntil: expect.any(String) }]);
  expect(await titles()).toEqual(['Incident analysis has reached its limit of 1 an hour']);

  await ok(api.admin.post(`/v1/incidents/${major.id}/state`, { state: 'resolved' }));
  await api.db.run`update analyses set started_at = started_at - interval '1 hour'`;
  expect(await analyse()).toEqual({ kind: 'end' });
  expect([await analysesOf(major), await analysesOf(minor)]).toMatchObject([[], [{ state: 'running' }]]);
});

test('only someone who can read everything may ask for an analysis, and not while one runs', async () => {
  const host = await node();
  const { id } = await ok(api.admin.post('/v1/incidents', { object: host.id, title: 'Slow' }));
  const local = await api.asUser({ rights: ['use-assistant'], grants: { control: [host.id] } });
  const ask = async (client = api.admin) => (await client.post(`/v1/incidents/${id}/analyses`, {})).status;
  expect([await ask(local), await ask(), await ask()]).toEqual([403, 202, 202]);
  await analyse();
  expect([await ask(), (await analysesOf({ id })).length]).toEqual([409, 1]);
});

test('auto-assignment passes over the responsible who cannot see the incident or are disabled', async () => {
  await onAlarms({ autoAssign: true });
  const site = await add('container');
  const host = await node({ parentId: site.id });
  const sees = { grants: { read: [site.id] } };
  const [blind, gone, member] = [await api.asUser(), await api.asUser(sees), await api.asUser(sees)];
  const group = await ok(api.admin.post('/v1/groups', { name: 'on-call', members: [member.name] }));
  await ok(api.admin.patch(`/v1/objects/${host.id}`, { responsibleIds: [blind.id, gone.id] }));
  await ok(api.admin.patch(`/v1/objects/${site.id}`, { responsibleIds: [group.id] }));
  await ok(api.admin.patch(`/v1/users/${gone.id}`, { enabled: false }));
  await alarm(host.id);
  await alarm((await node()).id);
  await process();

  const [nobodys, incident] = await items('/v1/incidents');
  expect([nobodys.assignee, incident.assignee]).toEqual([null, member.name]);
  expect(await titles(member)).toEqual([`Assigned to ${member.name}: incident ${incident.id}`]);
  const path = `/v1/incidents/${incident.id}`;
  expect((await ok(member.get(`${path}/candidates`))).candidates).toEqual([
    { user: member.name, responsibleFor: site.name, handledBefore: 0, openIncidents: 1 },
  ]);

  await ok(api.admin.post(`${path}/assign`, { user: null }));
  await alarm(host.id);
  await process();
  expect((await ok(api.admin.get(path))).assignee).toBeNull();
});
