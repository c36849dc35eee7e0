import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import type { SetupStep } from '../../features/alerts/alert';
import { ALERT_FORMATS, readBody } from '../../features/alerts/intake';
import { firing, type Intake, notification, startIntake } from './support';

const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' };

let intake: Intake;
beforeAll(async () => {
  intake = await startIntake();
  await intake.addNode('edge-1', '127.0.1.1');
});
beforeEach(() => intake.reset());
afterAll(() => intake.close());

const events = async () => (await intake.admin.get('/v1/events')).body.items;

describe('Zabbix', () => {
  let steps: SetupStep[];
  beforeAll(async () => {
    ({ steps } = await intake.connect('zabbix'));
  });

  /** Runs the script on the parameters that an admin is given, expanding the macros that are given. */
  function mediaType(macros: Record<string, string>) {
    const [{ fields }, { paste: script }] = steps;
    const parameters = Object.fromEntries(
      Object.entries(fields!).map(([name, text]) => [name, macros[text] ?? text]),
    );
    const sent = { url: '', body: '', headers: [] as string[] };
    class HttpRequest {
      addHeader = (header: string) => sent.headers.push(header);
      post = (url: string, body: string) => Object.assign(sent, { url, body });
      getStatus = () => 200;
    }
    const value = JSON.stringify(parameters);
    runInNewContext(`(function () {${script}})()`, { value, HttpRequest });
    expect(sent.body).not.toContain(parameters.token);
    const headers = Object.fromEntries(sent.headers.map((header) => header.split(': ')));
    return intake.anonymous.post(sent.url.slice(intake.url.length), sent.body, headers);
  }
  const problem = {
    '{EVENT.ID}': '4711',
    '{TRIGGER.ID}': '9',
    '{EVENT.VALUE}': '1',
    '{EVENT.NAME}': 'High CPU',
    '{EVENT.NSEVERITY}': '4',
    '{EVENT.SEVERITY}': 'P1',
    '{HOST.HOST}': 'unknown-here',
    '{HOST.IP}': '127.0.1.1',
    '{EVENT.OPDATA}': '*UNKNOWN*',
  };

  test('a problem is raised by its numeric severity, and once recovered is never reopened', async () => {
    await mediaType(problem);
    const [alarm] = await intake.alarms();
    expect(alarm).toMatchObject({ object: 'edge-1', severity: 'major', details: { severity: 'P1' } });
    expect(JSON.stringify(alarm.details)).not.toMatch(/UNKNOWN|\{EVENT/);
    await mediaType({ ...problem, '{EVENT.VALUE}': '0' });
    await intake.pass(600);
    await mediaType(problem);
    expect(await intake.alarms()).toEqual([]);
  });

  test('the test button shows an event and raises nothing', async () => {
    expect((await mediaType({})).body).toMatchObject({ tests: 1, raised: 0 });
    expect((await mediaType({ '{EVENT.NAME}': 'Typed in' })).body.tests).toBe(1);
    expect((await intake.send('zabbix', { event_name: '{EVENT.NAME}' })).body.tests).toBe(1);
    expect((await events()).map((event: any) => event.name)).toEqual(Array(3).fill('SYS_ALERT_TEST'));
  });

  test.each([
    ['Disaster', 'critical'],
    ['P1', 'critical'],
    ['Not classified', 'warning'],
    ['Rouge', 'major'],
    ['3', 'minor'],
  ])('without a number, the severity %s is %s', async (severity, expected) => {
    await intake.send('zabbix', { name: 'Fan', severity });
    expect(await intake.alarms()).toMatchObject([{ severity: expected, details: { severity } }]);
  });
});

describe('LibreNMS', () => {
  let steps: SetupStep[];
  beforeAll(async () => {
    ({ steps } = await intake.connect('librenms'));
  });

  function transport(variables: Record<string, string>) {
    const lines = [...steps[1].paste!.matchAll(/^(\w+)=(\{\{ \$(\w+) \}\})$/gm)];
    const form = new URLSearchParams(
      lines.map(([, name, raw, variable]) => [name, variables[variable] ?? raw]),
    );
    return intake.send('librenms', form.toString(), FORM);
  }
  const down = { hostname: 'edge-1.lab.invalid', rule_id: '3', name: 'Port "down"', severity: 'critical' };

  test('a form raises, folds and clears, and a late copy reopens nothing', async () => {
    for (const state of ['1', '2', '3', '4']) await transport({ ...down, state, uid: state });
    expect(await intake.alarms()).toMatchObject([
      { object: 'edge-1', message: 'edge-1.lab.invalid: Port "down"', severity: 'critical', repeatCount: 3 },
    ]);
    await transport({ ...down, state: '0', uid: '8' });
    await transport({ ...down, state: '1', uid: '1' });
    expect(await intake.alarms()).toEqual([]);
    await transport({ ...down, state: '1', uid: '9' });
    await transport({ ...down, state: '0', uid: '8' });
    expect(await intake.alarms()).toHaveLength(1);
  });

  test('the test button raises nothing', async () => {
    expect((await transport({ ...down, rule_id: '000', state: '1' })).body).toMatchObject({
      tests: 1,
      raised: 0,
    });
  });
});

test("Grafana's alerts keep their values, and its test button raises nothing", async () => {
  const button = firing({ alertname: 'TestAlert', instance: 'Grafana' });
  await intake.send('grafana', notification({ ...firing({ host: 'edge-1' }), values: { B: 44 } }, button));
  expect(await intake.alarms()).toMatchObject([{ object: 'edge-1', details: { values: '{"B":44}' } }]);
});

test('plain JSON comes alone or in a list, and a key alone clears it', async () => {
  await intake.send('generic', { key: 'ups', node: 'edge-1', message: 'On battery', severity: 'CRITICAL' });
  await intake.send('generic', JSON.stringify([{ message: 'One' }, { message: 'Two' }]), FORM);
  await intake.send('generic', { alerts: [{ key: 'ups', status: 'resolved' }] });
  expect(await intake.alarms('all')).toMatchObject([
    { object: 'edge-1', severity: 'critical', state: 'resolved' },
    { message: 'One', active: true },
    { message: 'Two', active: true },
  ]);
});

describe.each(ALERT_FORMATS.map(({ name }) => name))('a body for %s that cannot be read', (format) => {
  test.each(['{"title":"Fan "2"\nstopped"}', '{}', '', 'null', 'disk full', '{"alerts":[{"labels":'])(
    '%j is answered with 400 and kept',
    async (body) => {
      const reply = await intake.send(format, body);
      expect([reply.status, reply.body.reason]).toEqual([400, expect.stringContaining('kept in an alarm')]);
      await intake.send(format, body);
      expect(await intake.alarms()).toMatchObject([{ severity: 'major', repeatCount: 1, details: { body } }]);
    },
  );
});

test('a bad alert does not cost the others', async () => {
  const reply = await intake.send('alertmanager', notification(firing(), { labels: 7 }));
  expect(reply.body.reason).toMatch(/^alert 2: labels/);
  expect((await intake.alarms()).map(({ message }) => message)).toEqual([
    'LinkDown: The uplink is down',
    expect.stringContaining('could not be read'),
  ]);
});

test('what is refused for its size, or left out by the sender, raises an alarm', async () => {
  expect((await intake.send('grafana', ' '.repeat(17 * 1024 * 1024))).status).toBe(413);
  expect((await intake.send('generic', Array(20_001).fill({}))).status).toBe(413);
  await intake.send('alertmanager', { ...notification(), truncatedAlerts: 12 });
  expect((await intake.alarms()).map(({ message }) => message)).toEqual([
    expect.stringMatching(/grafana were refused.*16777216 bytes/),
    expect.stringContaining('20,000 alerts'),
    expect.stringContaining('left 12 alerts out'),
  ]);
});

test('secrets are stored nowhere, and odd characters are no trouble', async () => {
  const alert = firing({
    password: 'hunter2-label',
    'odd\0': '\ud800',
    instance: 'https://a:hunter2-url@b.invalid',
  });
  const annotations = { summary: 'snmp-server community hunter2-text RO' };
  expect((await intake.send('alertmanager', notification({ ...alert, annotations }))).status).toBe(200);
  await intake.send('librenms', '{"msg": "x" "password": "hunter2-raw"}');
  await intake.send('generic', 'a=1&password=hunter2-form', FORM);
  await intake.send('generic', { message: 'x', nested: { api_key: 'hunter2-nested' } });
  const stored = JSON.stringify([
    await intake.alarms(),
    await events(),
    await intake.db.all`select * from alerts`,
  ]);
  expect(stored).not.toContain('hunter2');
  expect(stored).toContain('[secret:');
});

test('the token may be a Basic password, or be in the URL if it is good for nothing else', async () => {
  const post = async (query: string, headers = {}) =>
    (await intake.anonymous.post(`/v1/intake/generic${query}`, { message: 'x' }, headers)).status;
  expect(await post('', { Authorization: `Basic ${btoa(`any:${intake.token}`)}` })).toBe(200);
  expect(await post(`?token=${intake.token}`)).toBe(200);
  expect(await post(`?token=${intake.admin.token}`)).toBe(403);
  expect(await post('?token=wrong')).toBe(401);
  expect(await post('')).toBe(401);
  expect(await post('', { Authorization: `Bearer ${(await intake.asUser()).token}` })).toBe(403);
});

test('no JSON value makes a reader fail, or vanishes without a fault', () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const field = fc.constantFrom(
    'labels',
    'annotations',
    'status',
    'name',
    'state',
    'severity',
    'startsAt',
    'host',
  );
  fc.assert(
    fc.property(fc.constantFrom(...ALERT_FORMATS), fc.dictionary(field, value), (format, item) => {
      const body = format.repeats ? { alerts: [item] } : item;
      expect(readBody(format, { text: JSON.stringify(body), isForm: false }).alerts).toHaveLength(1);
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('connecting a sender', () => {
  const sender = async (name: string) => (await intake.senders()).find((item) => item.name === name);

  test('the commands for a script raise and clear an alarm, with a token that can do nothing else', async () => {
    const { steps, token, expiresAt } = await intake.connect('generic', 'cron');
    expect([expiresAt, await sender('cron')]).toMatchObject([null, { heardAt: null, refused: false }]);
    await promisify(exec)(steps[0].paste!);
    expect(await sender('cron')).toMatchObject({
      message: 'This is a test',
      node: 'edge-1',
      unreadable: false,
    });
    await promisify(exec)(steps[1].paste!);
    expect(await intake.alarms()).toEqual([]);
    expect((await intake.withToken(token).get('/v1/events')).status).toBe(403);
  });

  test('the list tells of an unreadable delivery and a refused token, also for a token made elsewhere', async () => {
    const { id, token } = await intake.admin.call('create-token', { name: 'older', rights: ['send-alerts'] });
    await intake.withToken(token).post('/v1/intake/grafana', {});
    expect(await sender('older')).toMatchObject({ format: 'grafana', unreadable: true });
    await intake.withToken(token).post('/v1/intake/grafana', notification(firing()));
    await intake.db.run`update tokens set expires_at = now() where id = ${id}`;
    expect(await sender('older')).toMatchObject({ unreadable: false, refused: true });
  });

  test.each([undefined, 'nocturne.example', "http://127.0.0.1/it's", 'http://me:pw@127.0.0.1'])(
    'the address %s is refused, and no token is made',
    async (baseUrl) => {
      const { status } = await intake.admin.post('/v1/alert-senders', {
        format: 'generic',
        name: 'bad',
        baseUrl,
      });
      expect([status, await sender('bad')]).toEqual([400, undefined]);
    },
  );
});
