import { handleAlarm } from '../../core/estate/alarm-handling';
import { firing, type Intake, notification, resolved, startIntake } from './support';

let intake: Intake;
beforeAll(async () => {
  intake = await startIntake();
  await intake.addNode('Core-1', '127.0.2.1', ['The Core']);
  await intake.addNode('web.east.invalid', '127.0.2.2');
  await intake.addNode('web.west.invalid', '127.0.2.3');
  await intake.addNode('db', 'db.east.invalid');
  await intake.addNode('mail.east.invalid', '127.0.2.4');
  await intake.addNode('six', '0:0:0:0:0:0:0:1');
  await intake.addNode('console-a', '127.0.2.9');
  await intake.addNode('console-b', '127.0.2.9');
});
beforeEach(() => intake.reset());
afterAll(() => intake.close());

const send = async (...alerts: object[]) => (await intake.send('alertmanager', notification(...alerts))).body;
const states = async () => (await intake.alarms('all')).map(({ state }) => state);

async function handle(state: 'acknowledged' | 'resolved' | 'terminated') {
  await handleAlarm(intake.db, intake.admin.actor, (await intake.alarms())[0].id, state);
}

test('an alert goes to the one node that it names, and otherwise to none', async () => {
  const expected = {
    'CORE-1': 'Core-1',
    'core-1:9100': 'Core-1',
    'the core': 'Core-1',
    '127.0.2.1:161': 'Core-1',
    'https://Core-1.lab.invalid:8443/health?x=1': 'Core-1',
    'core-1.lab.invalid.': 'Core-1',
    '[::1]:9100': 'six',
    '::0001': 'six',
    'web.west.invalid:80': 'web.west.invalid',
    mail: 'mail.east.invalid',
    'db.east.invalid': 'db',
    web: null,
    'web.north.invalid': null,
    'db.west.invalid': null,
    'db.west.invalid:9100': null,
    '127.0.2.9': null,
    '127.0.2.100': null,
    '127': null,
    '%': null,
  };
  await send(...Object.keys(expected).map((instance) => firing({ instance })));
  const alarms = await intake.alarms();
  expect(Object.fromEntries(alarms.map((alarm) => [alarm.details.labels.instance, alarm.object]))).toEqual(
    expected,
  );
});

test("a label that names the device beats the exporter's instance", async () => {
  await send(firing({ instance: 'db:9116', hostname: 'core-1.lab.invalid' }));
  expect(await intake.alarms()).toMatchObject([{ object: 'Core-1' }]);
});

test('a large notification that two peers deliver at once is stored once', async () => {
  const alerts = Array.from({ length: 2000 }, (_, n) =>
    firing({ instance: `host-${n}`, pad: 'x '.repeat(200) }),
  );
  const replies = await Promise.all([send(...alerts), send(...alerts)]);
  expect(replies.map(({ raised }) => raised).sort()).toEqual([0, 2000]);
  expect(await intake.db.column`select count(*) from events`).toEqual([2000]);
});

test('a late copy neither reopens what has recovered nor clears what has begun again', async () => {
  await send(firing());
  expect(await send(resolved())).toMatchObject({ cleared: 1 });
  expect(await send(firing())).toMatchObject({ ignored: 1 });
  expect(await send(firing({}, 10))).toMatchObject({ raised: 1 });
  expect(await send(resolved())).toMatchObject({ ignored: 1 });
  expect(await states()).toEqual(['resolved', 'outstanding']);
});

test('a recovery that overtakes its alert still wins', async () => {
  await send(resolved());
  await send(firing());
  expect(await states()).toEqual([]);
});

test('a recovery clears although a second Prometheus moved the start back', async () => {
  await send(firing({}, 2));
  await send(resolved({}, 1, 9));
  expect(await states()).toEqual(['resolved']);
});

test('an alert that is still repeated long after its recovery is real', async () => {
  await send(firing());
  await send(resolved());
  await intake.pass(11);
  await send(firing());
  expect(await states()).toEqual(['resolved', 'outstanding']);
});

test('one body is applied in its order', async () => {
  await send(firing(), resolved(), firing({}, 10));
  expect(await states()).toEqual(['resolved', 'outstanding']);
});

test('an acknowledged alarm stays so when it repeats', async () => {
  await send(firing());
  await handle('acknowledged');
  await send(firing());
  expect(await states()).toEqual(['acknowledged']);
});

test("a person's resolve holds against a copy in flight, but not against a later repeat", async () => {
  await send(firing());
  await handle('resolved');
  await send(firing());
  expect(await states()).toEqual(['resolved']);
  await intake.pass(11);
  await send(firing());
  expect(await states()).toEqual(['resolved', 'outstanding']);
});

test("a person's terminate holds until the problem begins again or gets worse", async () => {
  const alert = { key: 'fan', message: 'Fan', severity: 'minor', startsAt: '2030-01-01T00:00:00Z' };
  await intake.send('generic', alert);
  await handle('terminated');
  await intake.pass(600);
  expect((await intake.send('generic', alert)).body.ignored).toBe(1);
  expect((await intake.send('generic', { ...alert, severity: 'critical' })).body.raised).toBe(1);
  await handle('terminated');
  expect((await intake.send('generic', { ...alert, startsAt: '2030-01-02T00:00:00Z' })).body.raised).toBe(1);
});

test('an alert without a start is never taken for a late copy', async () => {
  await intake.send('generic', { message: 'Backup failed' });
  await handle('terminated');
  await intake.send('generic', { message: 'Backup failed' });
  expect(await states()).toEqual(['terminated', 'outstanding']);
});

test('requests that share a transaction each get their own receipt', async () => {
  const sizes = [1, 2, 3, 4, 5, 6];
  const alertsOf = (size: number) => Array.from({ length: size }, (_, n) => firing({ n: `${size} ${n}` }));
  const replies = await Promise.all(sizes.map((size) => send(firing(), ...alertsOf(size))));
  expect(replies.map(({ raised, repeated }) => raised + repeated - 1)).toEqual(sizes);
  expect(await intake.db.one`select count(*), sum(repeat_count) from alarms`).toEqual({ count: 22, sum: 5 });
});

describe.each([5, 120, 525_600])('a start that is %i minutes ahead', (minutes) => {
  const inMinutes = (n: number) => new Date(Date.now() + n * 60_000).toISOString();
  const post = async (status: string, startsAt: string) =>
    (await intake.send('generic', { key: 'fan', message: 'A fan has stopped', status, startsAt })).body;

  test('does not mute the next episode, whose late copies are then told as usual', async () => {
    const [wrong, right] = [inMinutes(minutes), inMinutes(0)];
    await post('firing', wrong);
    expect(await post('resolved', wrong)).toMatchObject({ cleared: 1 });
    expect(await post('firing', right)).toMatchObject({ raised: 1 });
    expect(await post('resolved', inMinutes(-30))).toMatchObject({ ignored: 1 });
    expect(await post('resolved', right)).toMatchObject({ cleared: 1 });
    expect(await post('firing', right)).toMatchObject({ ignored: 1 });
  });

  test('does not block the recovery', async () => {
    const right = inMinutes(-30);
    await post('firing', right);
    await post('firing', inMinutes(minutes));
    expect(await post('resolved', right)).toMatchObject({ cleared: 1 });
  });
});

test('a LibreNMS whose counter has started again is not muted', async () => {
  const post = async (state: number, uid: number) =>
    (await intake.send('librenms', { hostname: 'db', rule_id: 3, name: 'Port down', state, uid })).body;
  await post(1, 9000);
  await post(0, 9001);
  expect(await post(1, 9000)).toMatchObject({ ignored: 1 });
  await intake.pass(11);
  expect(await post(1, 7)).toMatchObject({ raised: 1 });
  expect(await post(0, 8)).toMatchObject({ cleared: 1 });
});

test('bodies that cannot be read make one alarm for each sender, with a count and the latest body', async () => {
  for (let n = 0; n < 30; n++) await intake.send('generic', `{"time": ${n}, broken`);
  await intake.admin.post('/v1/intake/generic', 'from another token');
  expect(await intake.alarms()).toMatchObject([
    { repeatCount: 29, details: { body: '{"time": 29, broken' } },
    { repeatCount: 0 },
  ]);
});

test('alerts are related by their group only if it has labels', async () => {
  for (const groupKey of ['{}:{}', '{}/{team="noc"}:{}', '{}:{rack="7"}'])
    await intake.send('alertmanager', { ...notification(firing({ groupKey })), groupKey });
  const groups = await intake.db.column`select details->>'group' from alarms order by id`;
  expect(groups).toEqual([null, null, '{}:{rack="7"}']);
});

test("Grafana's alerts about a query name their rule", async () => {
  const alert = (alertname: string, rulename: string, annotations = {}) => ({
    labels: { alertname, rulename },
    annotations,
  });
  await intake.send(
    'grafana',
    notification(
      alert('DatasourceNoData', 'Disk use'),
      alert('DatasourceError', 'CPU', { Error: 'timeout' }),
    ),
  );
  expect((await intake.alarms()).map(({ message }) => message)).toEqual([
    'DatasourceNoData for Disk use',
    'DatasourceError for CPU: timeout',
  ]);
});
