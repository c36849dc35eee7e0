import { raiseEvent } from '../../core/estate/events';
import { processEvents } from '../../features/event-rules/process';
import { usePaging } from './support';

const kit = usePaging();
const { ids } = kit;
const get = async (path: string, user = kit.api.admin) => (await user.get(path)).body;

async function applyRules() {
  const context = { ...kit.api.services, signal: new AbortController().signal };
  while ((await processEvents(context)).kind !== 'end');
}

async function addRule(rule: object) {
  await kit.api.db.run`delete from event_rules`;
  expect((await kit.api.admin.post('/v1/event-rules', { name: 'rule', ...rule })).status).toBe(201);
}

test('a node in maintenance makes nothing critical, and an unmanaged one has no active alarm', async () => {
  await kit.raise('one');
  await kit.raise('two', 'web-2');
  await kit.api.admin.post('/v1/maintenance', { object: 'web-1', reason: 'Work', minutes: 60 });
  await kit.api.admin.patch(`/v1/objects/${ids['web-2']}`, { managed: false });
  const statuses = await Promise.all(
    ['web-1', 'Oslo', '1'].map(async (name) => (await get(`/v1/objects/${name}`)).status),
  );
  const [overview, active, suppressed] = [
    await get('/v1/operational-status'),
    await get('/v1/alarms'),
    await get('/v1/alarms?state=suppressed'),
  ];
  await kit.api.admin.patch(`/v1/objects/${ids['web-2']}`, { managed: true });
  expect(statuses).toEqual(['maintenance', 'unknown', 'unknown']);
  expect(overview.nodesByStatus).toEqual({ maintenance: 1, unmanaged: 1 });
  expect([overview.alarms.total, active.items.length, suppressed.items.length]).toEqual([0, 0, 2]);
});

test('an event that became an alarm is not listed as broken after the alarm is resolved', async () => {
  await addRule({ events: ['SYS_ALERT_TEST'], alarm: { action: 'raise', key: 'fan' } });
  await raiseEvent(kit.api.db, {
    name: 'SYS_ALERT_TEST',
    severity: 'critical',
    objectId: ids['web-1'],
    message: 'Fan',
  });
  await applyRules();
  expect(await get('/v1/operational-status')).toMatchObject({
    alarms: { total: 1 },
    criticalEvents: { total: 0 },
  });
  await kit.clear('rule:fan');
  expect(await get('/v1/operational-status')).toMatchObject({
    alarms: { total: 0 },
    criticalEvents: { total: 0 },
  });
});

test("an observation's title is matched by rules, and shown to each reader and channel that may see it", async () => {
  const [everything, oslo] = [await kit.chat('noc'), await kit.chat('oslo', { scope: 'Oslo' })];
  const local = await kit.api.asUser({ grants: { read: [ids.Oslo] } });
  const action = { type: 'notify', title: '{{message}}' };
  const { id: actionId } = (await kit.api.admin.post('/v1/server-actions', { name: 'tell', action })).body;
  const name = 'SYS_AI_OPERATOR_OBSERVATION';
  await addRule({
    events: [name],
    text: 'disk',
    alarm: { action: 'raise', key: '{{message}}' },
    actionIds: [actionId],
  });
  const text = { message: 'Observation 5', fullMessage: 'The disk is full', fullMessageScope: [1] };
  for (const severity of ['major', 'normal'] as const) {
    await raiseEvent(kit.api.db, {
      name,
      severity,
      objectId: ids['web-1'],
      details: { observationId: 5 },
      ...text,
    });
  }
  await applyRules();
  await kit.deliver();

  expect(everything.requests.map(({ body }) => [body.title, body.link])).toEqual([
    ['The disk is full', '/observations/5'],
  ]);
  expect(oslo.titles()).toEqual(['Observation 5']);
  const [alarm] = (await get('/v1/alarms')).items;
  for (const path of [
    '/v1/events',
    '/v1/alarms',
    `/v1/alarms/${alarm.id}`,
    '/v1/operational-status?minSeverity=normal',
  ]) {
    expect(JSON.stringify(await get(path))).toContain('The disk is full');
    expect(JSON.stringify(await get(path, local))).toMatch(/^(?!.*disk).*Observation 5/);
  }
  // No channel takes the recovery, which is informational.
  const firings = (await get('/v1/rule-firings')).items;
  expect(firings.map(({ actions }) => actions.at(-1).result)).toEqual(['inbox-only', 'sent']);
});
