import fc from 'fast-check';
import { type NewEvent, raiseEvent, raiseEvents } from '../../core/estate/events';
import { endMaintenance } from '../../core/estate/maintenance';
import { expand } from '../../features/event-rules/macros';
import { useEstate } from '../incidents/support';

const { api, ok, items, unique, add, node, alarm, rule, process, processBatch, titles } = useEstate();

const FAILED = { name: 'FAN_FAILED', severity: 'major', message: 'Fan 2 has stopped' } as const;
const event = (fields: Partial<NewEvent> = {}, db = api.db) => raiseEvent(db, { ...FAILED, ...fields });
const firings = async () => (await items('/v1/rule-firings?limit=1000')).reverse();
const results = async () => (await firings()).flatMap(({ actions }) => actions.map(({ result }) => result));
const action = async (fields: object) =>
  (await ok(api.admin.post('/v1/server-actions', { name: unique('action'), action: fields }))).id;

beforeAll(async () => {
  for (const name of ['fan_failed', 'FAN_OK']) {
    await ok(
      api.admin.post('/v1/event-templates', {
        name,
        severity: 'major',
        message: 'Fan {{details.fan}} of {{object}}',
      }),
    );
  }
});

test('with no enabled rule nothing is woken, and the first rule starts from now', async () => {
  const wakes = () => api.db.run`delete from outbox where workflow = 'events'`;
  await wakes();
  const { id } = await rule({ enabled: false });
  await event();
  expect(await wakes()).toBe(0);
  await ok(api.admin.post(`/v1/event-rules/${id}/enable`));
  expect(await wakes()).toBe(1);
  const eventId = await event();
  await process();
  expect([await firings(), await wakes()]).toMatchObject([[{ eventId }], 0]);
});

test('an event that always fails is set aside, admins are told once, and the events around it are acted on', async () => {
  const { name } = await rule({
    events: [FAILED.name],
    alarm: { action: 'raise', key: 'fan {{eventId}}', message: '{{message}}' },
  });
  await api.db.run`alter table alarms add constraint no_poison check (message <> 'poison')`;
  const ids = [];
  for (const message of ['first', 'poison', 'second', 'poison', 'third']) ids.push(await event({ message }));
  await process().finally(() => api.db.run`alter table alarms drop constraint no_poison`);

  const fans = await firings();
  expect(fans.map(({ eventId }) => eventId)).toEqual(ids);
  expect(fans.map(({ suppressed, actions }) => suppressed ?? actions[0].result)).toEqual([
    'raised',
    'set-aside',
    'raised',
    'set-aside',
    'raised',
  ]);
  expect((await items('/v1/messages')).filter(({ title }) => title.includes(name))).toMatchObject([
    { title: expect.stringContaining('could not act'), body: expect.stringMatching(/event \d+ .*no_poison/) },
  ]);
});

test('an event is explained rule by rule: what fired, what it did, and why the others did not', async () => {
  const site = await add('container', { tags: ['Core'] });
  const [host, elsewhere] = [await node({ parentId: site.id }), await add('container')];
  await rule({ name: 'off', enabled: false });
  await rule({
    name: 'misses',
    events: ['FAN_OK'],
    minSeverity: 'critical',
    scope: elsewhere.id,
    tag: 'edge',
    text: 'psu',
  });
  const hidden = await rule({ name: 'hidden', events: ['FAN_FAILED'] });
  const conditions = {
    events: ['fan_failed'],
    minSeverity: 'major',
    scope: site.name,
    tag: 'core',
    text: 'FAN 2',
  };
  await rule({ name: 'fits', ...conditions, alarm: { action: 'raise' }, stop: true, position: 3 });
  const raise = { name: 'FAN_FAILED', object: host.name, details: { fan: '2' } };
  const { id } = await ok(api.admin.post('/v1/events', raise));
  await process();

  const explain = () => ok(api.admin.get(`/v1/events/${id}/explanation`));
  const { policy, firings: fired } = await explain();
  const [raised] = await items(`/v1/alarms?scope=${host.id}`);
  expect(raised).toMatchObject({ message: `Fan 2 of ${host.name}`, severity: 'major', source: 'rule' });
  expect(fired).toMatchObject([
    { rule: 'fits', actions: [{ type: 'alarm', result: 'raised', id: raised.id }] },
  ]);
  expect(fired[0].conditions.map(({ matched }) => matched)).toEqual(Array(5).fill(true));
  expect(policy.map(({ verdict }) => verdict)).toEqual(['disabled', 'no-match', 'matches', 'not-reached']);
  expect(policy[1].conditions.map(({ matched }) => matched)).toEqual(Array(5).fill(false));
  expect(policy[1].conditions[1]).toMatchObject({
    field: 'minSeverity',
    wanted: 'critical',
    actual: 'major',
  });

  await ok(api.admin.post(`/v1/event-rules/${hidden.id}/move`, { position: 1 }));
  expect(await explain()).toMatchObject({
    firings: fired,
    policy: [{ rule: 'hidden', verdict: 'matches' }, {}, {}, {}],
  });
});

test('a rule whose scope was deleted matches nothing', async () => {
  const site = await add('container');
  await rule({ scope: site.id });
  await ok(api.admin.delete(`/v1/objects/${site.id}`));
  await event();
  await process();
  expect(await firings()).toEqual([]);
});

test('every event is taken once: across batches, when it commits late, and when workers race', async () => {
  await rule({ events: ['FAN_FAILED'] });
  await api.db.transaction(async (slow) => {
    await event({}, slow);
    await raiseEvents(api.db, Array(2100).fill(FAILED));
    await processBatch();
  });
  await Promise.all([process(), process()]);
  expect(await api.db.one`select count(*), count(distinct event_id) as events from rule_firings`).toEqual({
    count: 2101,
    events: 2101,
  });
});

test('a batch that fails leaves no action behind, and is taken again', async () => {
  await rule({ events: ['FAN_FAILED'], actionIds: [await action({ type: 'notify', title: 'Fan' })] });
  await event();
  await api.db.run`alter table rule_firings add constraint broken check (false)`;
  await expect(process()).rejects.toThrow('broken');
  await api.db.run`alter table rule_firings drop constraint broken`;
  await process();
  expect(await titles()).toEqual(['Fan']);
});

test('raises and clears of one batch take effect in the order of their events', async () => {
  const key = 'fan:{{details.fan}}';
  await rule({ events: ['FAN_FAILED'], alarm: { action: 'raise', key } });
  await rule({ events: ['FAN_OK'], alarm: { action: 'clear', key } });
  const steps = fc.array(fc.record({ fan: fc.constantFrom('a', 'b'), failed: fc.boolean() }), {
    minLength: 4,
  });
  const active = new Set<string>();
  const expected: string[] = [];
  for (const batch of fc.sample(steps, { seed: 7, numRuns: 8 })) {
    await raiseEvents(
      api.db,
      batch.map(({ fan, failed }) => ({
        ...FAILED,
        name: failed ? 'FAN_FAILED' : 'FAN_OK',
        details: { fan },
      })),
    );
    for (const { fan, failed } of batch) {
      if (failed) expected.push(active.has(fan) ? 'repeated' : 'raised');
      else expected.push(active.has(fan) ? 'cleared' : 'nothing-to-clear');
      active[failed ? 'add' : 'delete'](fan);
    }
    await process();
  }
  expect(await results()).toEqual(expected);
});

test("a rule cannot clear another source's alarm", async () => {
  await rule({ events: ['FAN_OK'], alarm: { action: 'clear', key: '{{message}}' } });
  await alarm(null, { key: 'reachability:9' });
  await event({ name: 'FAN_OK', message: 'reachability:9' });
  await process();
  expect(await results()).toEqual(['nothing-to-clear']);
});

test('a rule that feeds itself stops, and admins are told once', async () => {
  await rule({
    name: 'echo',
    events: ['SYS_ALARM_RAISED'],
    alarm: { action: 'raise', key: 'echo:{{eventId}}' },
  });
  for (const _ of [1, 2]) {
    await alarm(null);
    await process();
  }
  const chain = [null, null, null, null, 'too-deep'];
  expect((await firings()).map(({ suppressed }) => suppressed)).toEqual([...chain, ...chain]);
  expect(await titles()).toEqual(['The event rule "echo" is part of a loop']);
});

test('past its cap a rule skips its server actions but keeps its alarms, and admins are told once', async () => {
  const actionIds = [await action({ type: 'notify', title: 'Fan' })];
  const raise = { action: 'raise', key: 'capped:{{eventId}}' };
  await rule({ name: 'noisy', events: ['FAN_FAILED'], maxPerHour: 2, actionIds, alarm: raise });
  for (const count of [3, 1]) {
    await raiseEvents(api.db, Array(count).fill(FAILED));
    await process();
  }
  expect(await results()).toEqual(
    ['inbox-only', 'inbox-only', 'capped', 'capped'].flatMap((result) => ['raised', result]),
  );
  expect(await titles()).toEqual([
    'The event rule "noisy" has reached its limit of 2 events an hour',
    'Fan',
    'Fan',
  ]);

  await api.db.run`update rule_firings set time = time - interval '1 hour'`;
  await event();
  await process();
  expect((await results()).at(-1)).toBe('inbox-only');
});

test('a notification reaches only those of its recipients who can see the object', async () => {
  const host = await node();
  const [viewer, stranger] = [await api.asUser({ grants: { read: [host.id] } }), await api.asUser()];
  await rule({ actionIds: [await action({ type: 'notify', recipientIds: [viewer.id, stranger.id] })] });
  await event({ objectId: host.id });
  await process();
  expect([await titles(viewer), await titles(stranger)]).toEqual([[`FAN_FAILED on ${host.name}`], []]);
});

test('an agent gets the event as data, and one that is gone holds up nothing else', async () => {
  const agent = await ok(api.admin.post('/v1/agents', { name: 'Cooling', prompt: 'You know fans.' }));
  const actionIds = [await action({ type: 'agent', agentId: agent.id }), await action({ type: 'notify' })];
  await rule({ name: 'fans', actionIds });
  await event();
  await process();
  await ok(api.admin.delete(`/v1/agents/${agent.id}`));
  await event();
  await process();

  expect(await results()).toEqual(['started', 'inbox-only', 'failed', 'inbox-only']);
  expect(await ok(api.admin.get(`/v1/tasks/${(await firings())[0].actions[0].id}`))).toMatchObject({
    agentId: agent.id,
    prompt: expect.stringMatching(/<data>.*Fan 2 has stopped/s),
  });
  expect((await titles())[0]).toMatch('The event rule "fans" cannot run');
});

test('events of an unmanaged object take no action', async () => {
  await rule({ events: ['FAN_FAILED'], incident: {} });
  await event({ objectId: (await node({ managed: false })).id });
  await process();
  expect([await firings(), await items('/v1/incidents')]).toMatchObject([[{ suppressed: 'unmanaged' }], []]);
});

test('in maintenance only recoveries count, and what still fires afterwards opens an incident', async () => {
  const host = await node();
  await rule({ events: ['FAN_FAILED'], alarm: { action: 'raise', key: 'kept:{{objectId}}' } });
  await rule({ events: ['FAN_OK'], alarm: { action: 'clear', key: 'kept:{{objectId}}' } });
  await event({ objectId: host.id });
  await process();
  await rule({ events: ['SYS_ALARM_RAISED'], incident: {} });
  const window = await ok(api.admin.post('/v1/maintenance', { object: host.id, reason: 'Fans', minutes: 5 }));
  await event({ objectId: host.id, name: 'FAN_OK' });
  await event({ objectId: host.id });
  await alarm(host.id, { message: 'Left broken' });
  await process();
  expect(await results()).toEqual(['raised', 'cleared']);
  expect((await firings()).at(-1)).toMatchObject({ suppressed: 'maintenance' });

  await api.db.transaction((tx) => endMaintenance(tx, api.admin.actor, window.id));
  await process();
  expect(await items('/v1/incidents')).toMatchObject([{ title: 'Left broken', alarmCount: 1 }]);
});

test('macro values stay text', () => {
  const hostile = fc.string({
    unit: fc.constantFrom('{{', '}}', 'object', 'message', '$&', '$1', '\\', "'"),
  });
  fc.assert(
    fc.property(hostile, (message) => expand('<{{ message }}>', { message, object: 'x' }) === `<${message}>`),
    { seed: 7 },
  );
  expect(expand('{{details.a.b}}|{{details.constructor}}|{{object}}', { details: { a: { b: 1 } } })).toBe(
    '1||',
  );
});

test('what could never work is refused by name, and only admins reach the policy', async () => {
  const actionId = await action({ type: 'notify' });
  await rule({ events: ['FAN_OK'], actionIds: [actionId] });
  const { admin } = api;
  const create = (fields: object) => admin.post('/v1/event-rules', { name: 'x', ...fields });
  const refusals = [
    [create({ events: ['SYS_NODE_DWON'] }), 'events: there is no event named SYS_NODE_DWON'],
    [create({ alarm: { action: 'clear', key: '{{node}}' } }), 'alarm.key: There is no macro {{node}}'],
    [create({ actionIds: [999] }), 'actionIds: '],
    [
      admin.post('/v1/server-actions', { name: 'x', action: { type: 'script', script: 'none' } }),
      'script none',
    ],
    [admin.delete(`/v1/server-actions/${actionId}`), 'Change that first'],
    [admin.delete('/v1/event-templates/FAN_OK'), 'Change that first'],
    [admin.patch('/v1/event-templates/SYS_NODE_UP', { severity: 'major' }), "Nocturne's own"],
    [admin.post('/v1/events', { name: 'SYS_NODE_DOWN', object: 1 }), "Nocturne's own"],
    [admin.post('/v1/events', { name: 'FAN_OK', object: 1 }), 'details.fan: '],
  ] as const;
  for (const [response, reason] of refusals) expect((await response).body.reason).toContain(reason);
  expect(await items('/v1/event-rules')).toHaveLength(1);

  const user = await api.asUser({ rights: ['use-assistant', 'manage-operators'], grants: { control: [1] } });
  expect((await user.post('/v1/event-rules', { name: 'x' })).status).toBe(403);
  expect((await user.get('/v1/events/1/explanation')).status).toBe(403);
});
