import { holdAlarm } from '../../core/estate/alarm-hold';
import { raiseAlarms } from '../../core/estate/alarms';
import { postMessage } from '../../core/messages/post';
import { announceWorker } from '../../core/store/presence';
import { createRun } from '../../engine/loop/runs';
import { sendNotice } from '../../features/messages';
import { pageWithoutWorker } from '../../features/paging/watchdog';
import { ROUTING_KEY, startPagerDuty, startTeams } from './services';
import { usePaging } from './support';

const kit = usePaging();
const { after, raise, clear, ids } = kit;
const inbox = async (user = kit.api.admin) =>
  (await user.get('/v1/messages')).body.items.map(({ title }) => title);

const addOperator = async () =>
  (
    await kit.api.db.one<{ id: number }>`
    insert into operators (owner_id, name, enabled) values (${kit.api.admin.id}, 'watch', true) returning id`
  ).id;
const addRun = (subjectId: number) =>
  createRun(kit.api.db, {
    kind: 'operator',
    subjectId,
    iteration: 1,
    userId: 1,
    model: { slot: 'background' },
    prompt: '',
  });

describe('by default', () => {
  test('a critical alarm is triggered, acknowledged and resolved under one key', async () => {
    const [chat, pager] = [await kit.chat('noc'), await kit.pagerDuty()];
    const id = await raise('nginx is down');
    expect(await after(20)).toEqual({ kind: 'wait', waitMs: expect.closeTo(7500, -4) });
    expect(pager.alerts).toEqual([]);
    await after(10);
    await raise('nginx is down');
    await after(3600);
    expect(pager.alerts).toMatchObject([{ summary: 'Critical: web-1: nginx is down', state: 'triggered' }]);

    await kit.api.admin.post(`/v1/alarms/${id}/acknowledge`);
    await after(1);
    expect(pager.states()).toEqual(['acknowledged']);
    await clear('nginx is down');
    expect(await after(1)).toEqual({ kind: 'end' });
    expect(pager.states()).toEqual(['resolved']);
    expect(chat.requests.map(({ body }) => [body.title, body.link, body.page.action])).toEqual([
      ['Critical: web-1: nginx is down', `/alarms/${id}`, 'trigger'],
      ['Acknowledged: web-1: nginx is down', `/alarms/${id}`, 'acknowledge'],
      ['Recovered: web-1: nginx is down', `/alarms/${id}`, 'resolve'],
    ]);
    expect(await inbox()).toEqual(['Recovered: web-1: nginx is down', 'Critical: web-1: nginx is down']);
  });

  test('nothing is sent for a blip, a minor alarm, a handled major one, or while paging is off', async () => {
    const chat = await kit.chat('noc');
    await raise('blip');
    await raise('minor', 'web-1', 'minor');
    const handled = await raise('handled', 'web-1', 'major');
    await raise('ignored', 'web-1', 'major');
    await after(10);
    await clear('blip');
    await after(800);
    await kit.api.admin.post(`/v1/alarms/${handled}/acknowledge`);
    await kit.api.admin.put('/v1/settings/Paging.Enabled', { value: false });
    await after(100);
    expect(chat.titles()).toEqual([]);
    await kit.api.admin.put('/v1/settings/Paging.Enabled', { value: true });
    await after(0);
    await raise('ignored');
    await after(30);
    expect(chat.titles()).toEqual(['Major: web-1: ignored', 'Critical: web-1: ignored']);
  });

  test("a playbook's hold and maintenance delay a page, and do not lose it", async () => {
    const chat = await kit.chat('noc');
    await holdAlarm(kit.api.db, await raise('held'), 600);
    await after(590);
    expect(chat.titles()).toEqual([]);
    await after(10);
    const window = await kit.api.admin.post('/v1/maintenance', {
      object: 'Oslo',
      reason: 'Work',
      minutes: 60,
    });
    await after(1);
    await kit.api.admin.post(`/v1/maintenance/${window.body.id}/end`);
    await after(1);
    expect(chat.titles()).toEqual([
      'Critical: web-1: held',
      'Acknowledged: web-1: held',
      'Critical: web-1: held',
    ]);
  });

  test('a storm is one page that is followed up, and a site hears only of its own part', async () => {
    const [chat, riga, pager] = [
      await kit.chat('noc'),
      await kit.chat('riga', { scope: 'Riga' }),
      await kit.pagerDuty(),
    ];
    const keys = Array.from({ length: 1000 }, (_, index) => `port ${index}`);
    const storm = (some: string[]) =>
      raiseAlarms(
        kit.api.db,
        some.map((key) => ({
          key,
          source: 'test',
          objectId: ids['web-1'],
          severity: 'critical',
          message: key,
        })),
      );
    await storm(keys.slice(0, 10));
    await after(20);
    await storm(keys.slice(10, 600));
    await after(10);
    await storm(keys.slice(600));
    await raise('uplink', 'web-2');
    await after(40);
    await after(20);
    await clear(...keys);
    await after(60);
    await clear('uplink');
    await after(1);
    expect(chat.titles()).toEqual([
      'Critical: 600 alarms, including web-1: port 0',
      'Update: 1,001 alarms, including web-1: port 0',
      'Update: 1 alarm, including web-2: uplink',
      'Recovered: 1,001 alarms, including web-1: port 0',
    ]);
    expect(riga.titles()).toEqual(['Critical: web-2: uplink', 'Recovered: web-2: uplink']);
    expect(pager.states()).toEqual(['resolved']);
  });

  test('a recovery waits for a trigger that is being retried', async () => {
    const pager = await kit.pagerDuty();
    const { answer } = pager;
    pager.answer = () => ({ status: 429 });
    await raise('down');
    await after(30);
    pager.answer = answer;
    await clear('down');
    await after(0);
    await after(5);
    expect(pager.states()).toEqual(['resolved']);
  });

  test('an alarm that a rule has sent to a channel is not sent there again', async () => {
    const chat = await kit.chat('noc');
    const link = `/alarms/${await raise('down')}`;
    await postMessage(kit.api.db, {
      type: 'alert',
      title: 'From a rule',
      body: '',
      to: { right: 'administer' },
      link,
    });
    await after(30);
    expect(chat.titles()).toEqual(['From a rule']);
  });

  test('an observation is paged with the text that each channel may see, unless an alarm reports it', async () => {
    const [chat, oslo] = [await kit.chat('noc'), await kit.chat('oslo', { scope: 'Oslo' })];
    const operatorId = await addOperator();
    const observe = async (node: string) =>
      (
        await kit.api.db.one<{ id: number }>`
        with added as (
          insert into observations (operator_id, object_id, object_name, guarded_by, severity, title, body, evidence)
          values (${operatorId}, ${ids[node]}, ${node}, ${[ids[node]]}, 'critical', 'The disk is full', '', '[]') returning *)
        insert into observation_reports (observation_id, severity, title, body, evidence)
        select id, severity, title, body, evidence from added returning observation_id as id`
      ).id;
    const id = await observe('web-1');
    await raise('disk', 'web-2');
    await observe('web-2');
    await after(30);
    await kit.api.db.run`update observations set severity = 'normal' where id = ${id}`;
    await after(1);
    expect(chat.titles()).toEqual([
      'Critical: web-2: disk',
      'Critical: web-1: The disk is full',
      'Recovered: web-1: The disk is full',
    ]);
    expect(oslo.requests[0].body).toMatchObject({
      title: `Critical: web-1: Observation ${id}`,
      link: `/observations/${id}`,
    });
  });
});

describe('an escalation policy', () => {
  const setSteps = (steps: object[], object = 'Oslo') =>
    kit.api.admin.put(`/v1/objects/${object}/escalation-policy`, { steps });
  const openIncident = async (key: string, node = 'web-1') =>
    (
      await kit.api.admin.post('/v1/incidents/from-alarms', {
        title: key,
        alarmIds: [await raise(key, node)],
      })
    ).body.id;

  test('takes each step once, under the key of the default page, and stops when someone acts', async () => {
    const [pager, boss, everyone] = [
      await kit.pagerDuty(),
      await kit.chat('boss', { types: [] }),
      await kit.chat('noc'),
    ];
    const user = await kit.api.asUser({ rights: ['administer'] });
    await setSteps([
      { afterMinutes: 30, channel: 'boss' },
      { afterMinutes: 5, notify: [user.name] },
      { afterMinutes: 10, channel: 'pager' },
    ]);
    const id = await openIncident('down');
    await after(299);
    expect(await inbox(user)).toEqual(['Critical: web-1: down']);
    await after(1);
    await after(300);
    await after(60);
    expect(await inbox(user)).toEqual([
      'Not acknowledged for 5 minutes: web-1: down',
      'Critical: web-1: down',
    ]);
    expect([pager.requests.length, pager.states()]).toEqual([2, ['triggered']]);

    await user.post(`/v1/incidents/${id}/comments`, { text: 'I am on it.' });
    await after(3600);
    expect([pager.states(), boss.titles()]).toEqual([['acknowledged'], []]);
    expect(everyone.titles()).toEqual(['Critical: web-1: down', 'Acknowledged: web-1: down']);
  });

  test('of the nearest container applies', async () => {
    const [oslo, rest] = [await kit.chat('oslo', { types: [] }), await kit.chat('rest', { types: [] })];
    await setSteps([{ afterMinutes: 0, channel: 'oslo' }]);
    await setSteps([{ afterMinutes: 1, channel: 'rest' }], '1');
    await openIncident('here');
    await openIncident('there', 'web-2');
    await after(60);
    expect([oslo.titles(), rest.titles()]).toEqual([
      ['Not acknowledged: web-1: here'],
      ['Not acknowledged for 1 minute: web-2: there'],
    ]);
    expect((await kit.api.admin.get('/v1/objects/web-2/escalation-policy')).body).toMatchObject({
      inherited: true,
      steps: [{ channel: 'rest', problem: null }],
    });
  });

  test('pages for an unanswered approval, and resolves the page when it is decided', async () => {
    const pager = await kit.pagerDuty();
    await setSteps([{ afterMinutes: 15, channel: 'pager' }]);
    const objectIds = [ids['web-1']];
    const { id } = await kit.api.db.one<{ id: number }>`
      insert into approvals (run_id, requester_id, precaution, proposal, name, arguments, fingerprint, effect, targets,
        object_ids, rationale, expires_at)
      values (${await addRun(0)}, 1, false, true, 'x', '{}', 'x', 'write', '[]', ${objectIds}, '', now() + '1 day') returning id`;
    const request = {
      title: 'Approval needed: reload',
      body: 'reload',
      to: {},
      objectIds,
      link: `/approvals/${id}`,
    };
    await postMessage(kit.api.db, { type: 'approval-request', ...request });
    await after(899);
    expect(pager.alerts).toEqual([]);
    await after(1);
    await kit.api.admin.post(`/v1/approvals/${id}/reject`);
    await after(1);
    expect(pager.alerts).toMatchObject([
      { summary: 'Not answered for 15 minutes: Approval needed: reload', state: 'resolved' },
    ]);
  });

  test('is refused if a step would reach nobody', async () => {
    await kit.chat('riga', { scope: 'Riga' });
    const { name } = await kit.api.asUser();
    const reasonFor = async (step: object, object?: string) =>
      (await setSteps([{ afterMinutes: 1, ...step }], object)).body.reason;
    expect(await reasonFor({})).toContain('name a user, a group or a channel');
    expect(await reasonFor({ notify: ['nobody'] })).toContain('no user or group named nobody');
    expect(await reasonFor({ notify: [name] })).toContain('who can read Oslo');
    expect(await reasonFor({ channel: 'riga' })).toContain('does not cover Oslo');
    expect(await reasonFor({ channel: 'riga' }, 'web-2')).toContain('is set on a container');
  });
});

describe('when nothing is watching', () => {
  test('every user sees why, and a spent budget is paged', async () => {
    const user = await kit.api.asUser();
    const status = async () => (await user.get('/v1/watch-status')).body;
    expect(await status()).toEqual({
      notWatching: [expect.stringContaining('No worker')],
      notPaging: [expect.stringContaining('No channel')],
    });
    await announceWorker(kit.api.db);
    expect((await status()).notWatching).toEqual(['No operator has been created.']);
    const [chat, operatorId] = [await kit.chat('noc'), await addOperator()];
    expect(await status()).toEqual({ notWatching: [], notPaging: [] });

    await kit.api.db.run`update runs set input_tokens = 9 where id = ${await addRun(operatorId)}`;
    await kit.api.db.run`update operators set daily_token_budget = 9`;
    await after(0);
    expect((await status()).notWatching).toEqual([expect.stringContaining('daily token budget')]);
    expect(chat.titles()).toEqual(['No operator is watching']);
    await kit.api.admin.put('/v1/settings/AIOperator.Enabled', { value: false });
    expect((await status()).notWatching).toEqual([expect.stringContaining('kill switch')]);
  });

  test('the API pages once that there is no worker, and a worker resolves that', async () => {
    const pager = await kit.pagerDuty();
    for (const _ of [1, 2]) await pageWithoutWorker(kit.api.services, new AbortController().signal);
    expect(pager.requests).toHaveLength(1);
    await after(0);
    expect(pager.alerts).toMatchObject([{ summary: 'Nocturne has no worker', state: 'resolved' }]);
  });
});

describe('PagerDuty and Teams', () => {
  test.each([
    '',
    ' \n ',
    '"\\\u0001'.repeat(4000),
    '語'.repeat(9000),
    `${'語'.repeat(57)}\n`.repeat(200),
    '{{DATE(x)}} **a**',
  ])('take text number %#', async (text) => {
    const [pager, teams] = [await startPagerDuty(), await startTeams()];
    const link = { link: '/alarms/1', url: 'http://127.0.0.1/alarms/1' };
    const notice = {
      id: 'one',
      type: 'alert' as const,
      title: text,
      body: text,
      ...link,
      createdAt: new Date(),
    };
    expect(await sendNotice({ kind: 'pagerduty', url: pager.url, routingKey: ROUTING_KEY }, notice)).toEqual({
      sent: true,
    });
    expect(await sendNotice({ kind: 'teams', url: teams.url }, notice)).toEqual({ sent: true });
    expect(teams.requests[0].raw).not.toContain('{{DATE');
  });

  test.each(['minor', 'critical'] as const)(
    "a rule's notice of a %s alarm is followed to its end",
    async (severity) => {
      const pager = await kit.pagerDuty();
      const id = await kit.raise('Disk', 'web-1', severity);
      const notice = { type: 'alert', body: '', to: { right: 'administer' } } as const;
      await postMessage(kit.api.db, { ...notice, title: 'From a rule', link: `/alarms/${id}` });
      await postMessage(kit.api.db, { ...notice, title: 'About no alarm', link: '/runs/1' });
      await kit.deliver();
      await after(60);
      expect(pager.states()).toEqual(['triggered', 'triggered']);
      await kit.api.admin.post(`/v1/alarms/${id}/acknowledge`);
      await after(1);
      expect(pager.states()).toEqual(['acknowledged', 'triggered']);
      await kit.clear('Disk');
      await after(1);
      await after(60);
      expect([pager.states(), pager.requests.length]).toEqual([['resolved', 'triggered'], 4]);
    },
  );

  test('a test leaves no alert open in PagerDuty, and a short key is refused', async () => {
    const pager = await kit.pagerDuty();
    await kit.api.admin.post('/v1/channels/pager/test');
    await kit.deliver();
    expect(pager.states()).toEqual(['resolved']);
    const destination = { kind: 'pagerduty', url: pager.url, routingKey: 'short' };
    expect((await kit.api.admin.post('/v1/channels', { name: 'bad', destination })).body.reason).toContain(
      '32 characters',
    );
  });
});

test("a storm across two sites reaches each site's approver, with that site's alarms only", async () => {
  const approver = await kit.api.asUser({ rights: ['approve'], grants: { control: [kit.ids.Oslo] } });
  await kit.raise('Oslo is down');
  await kit.raise('Riga is down', 'web-2');
  await kit.after(60);
  const { items } = (await approver.get('/v1/messages')).body;
  expect(items).toMatchObject([{ type: 'alert', title: expect.stringContaining('Oslo is down') }]);
  expect(JSON.stringify(items)).not.toContain('Riga');
});
