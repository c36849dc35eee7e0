import fc from 'fast-check';
import { pruneSamples } from '../../features/metrics/history';
import { rateOf } from '../../features/metrics/rates';
import { pickNumber } from '../../features/metrics/sources';
import { MINUTE, useMetrics } from './support';

const lab = useMetrics();

describe('counters', () => {
  const rate = (before: object, now: object, lastRate: number | null = null) =>
    rateOf(
      { raw: '0', time: 0, ...before },
      { raw: '0', time: MINUTE, ...now },
      { lastRate, intervalSeconds: 60 },
    );

  test('a steady counter has its true rate wherever it stands, also across a 32-bit wrap', () => {
    fc.assert(
      fc.property(
        fc.constantFrom(32, 64),
        fc.bigInt(0n, 2n ** 63n),
        fc.nat(30_000_000),
        (bits, start, speed) => {
          const at = (count: bigint) => ({ bits, raw: String(BigInt.asUintN(bits, count)) });
          expect(rate(at(start), at(start + 60n * BigInt(speed)), speed)).toBe(speed);
        },
      ),
      { seed: 7 },
    );
  });

  test.each([
    ['a restart', { bits: 32, raw: '4294967000', uptime: 900 }, { bits: 32, raw: '5', uptime: 10 }],
    [
      'a restart that it has outrun',
      { bits: 64, raw: '5', uptime: 900 },
      { bits: 64, raw: '50', uptime: 10 },
    ],
    ['clearing a 32-bit counter', { bits: 32, raw: '3500000000' }, { bits: 32, raw: '60000' }],
    ['a 64-bit counter that falls', { bits: 64, raw: '4294967000' }, { bits: 64, raw: '5' }],
    ['a gap that may hide wraps', { bits: 32, raw: '5' }, { bits: 32, raw: '50', time: 10 * MINUTE }],
  ])('%s leaves a gap, not a spike', (_, before, now) => {
    expect(rate(before, now, 1000)).toBeUndefined();
  });

  test('a pushed count is stored as a scaled rate', async () => {
    const octets = await lab.metric(await lab.node('counting'), 'in', {
      origin: 'push',
      counter: true,
      scale: 8,
    });
    await octets.push(600, 1200, 30, 90);
    const { points } = await lab.ok(lab.admin.get(`${octets.path}/history?points=1000&period=2h`));
    expect(points.map(([, mean]) => mean)).toEqual([80, 8]);
  });
});

test('a number is picked out of text, and nothing else passes for one', () => {
  expect(pickNumber(' -1.5e3\n', null)).toBe('-1.5e3');
  expect(pickNumber('MemTotal: 9 kB\nMemFree:  512 kB\n', '^MemFree:\\s+(\\d+)')).toBe('512');
  expect(pickNumber('load 0.25', '[\\d.]+')).toBe('0.25');
  for (const text of ['', '1,234', '0x10', 'Infinity', '1 2', '12%'])
    expect(() => pickNumber(text, null)).toThrow(/not a number/);
  expect(() => pickNumber('a'.repeat(5000), '(a+)+b')).toThrow(/does not match/);
});

test('history is thinned without losing a spike, and ages out', async () => {
  const start = Date.now() - 40 * 1440 * MINUTE;
  const load = await lab.metric(await lab.node('thinned'), 'load', { origin: 'push' }, start);
  await load.push(...Array.from({ length: 3000 }, (_, index) => (index === 1234 ? 3001 : 1)));
  const to = new Date(start + 3000 * MINUTE).toISOString();
  const read = (period: string) => lab.admin.get(`${load.path}/history?period=${period}&points=10&to=${to}`);

  const { summary, points } = (await read('50h')).body;
  expect(summary).toEqual({ samples: 3000, min: 1, mean: 2, max: 3001 });
  expect(points.map(([, , , max]) => max)).toEqual([1, 1, 1, 1, 3001, 1, 1, 1, 1, 1]);
  expect((await read('90m')).body.summary.samples).toBe(90);
  expect((await read('999d')).body.reason).toBe('period: at most 400d');
  expect((await load.get()).state).toBe('stale');

  await pruneSamples(lab.db);
  expect((await read('50h')).body).toMatchObject({ summary: null, points: [] });
});

test('a push is whole or refused, can be repeated, and needs rights', async () => {
  const node = await lab.node('pushed');
  const depth = await lab.metric(node, 'Depth');
  const sample = { name: 'depth', value: 4, time: new Date().toISOString() };
  const push = async (samples: object[], client: Pick<typeof lab.admin, 'post'> = lab.admin) =>
    (await client.post('/v1/metrics/push', { node, samples })).body;

  expect((await push([sample, { name: 'width', value: 1 }])).reason).toMatch(/^samples.1.name/);
  expect((await push([{ ...sample, time: '2999-01-01T00:00:00Z' }])).reason).toMatch(/future/);
  expect((await push([sample], await lab.asUser({ rights: ['send-alerts'] }))).reason).toMatch(/not found/);
  expect((await push([sample], await lab.asUser({ grants: { read: [node] } }))).reason).toMatch(
    /send-alerts/,
  );
  expect([await push([sample]), await push([sample])]).toEqual([
    { taken: 1, skipped: 0 },
    { taken: 0, skipped: 1 },
  ]);
  expect(await depth.get()).toMatchObject({ value: 4, state: 'ok' });
});

describe('thresholds', () => {
  async function watched(name: string, fields: object) {
    const node = await lab.node(name);
    const metric = await lab.metric(node, 'heat', { origin: 'push', unit: '°C' });
    const { id } = await lab.ok(
      lab.admin.post(`${metric.path}/thresholds`, { condition: '>', value: 70, ...fields }),
    );
    const alarms = () =>
      lab.db.all<any>`select id, state, message from alarms where object_id = ${node} order by id`;
    return { node, metric, alarms, path: `/v1/thresholds/${id}` };
  }

  test('it takes samples in a row to raise the alarm, and as many to clear it', async () => {
    const { node, metric, alarms } = await watched('hot', { samples: 3 });
    await metric.push(80, 80, 60, 80, 80);
    expect(await alarms()).toEqual([]);
    await metric.push(81);
    await metric.push(60, 60, 85, 60, 60);
    const message = `heat (metric ${metric.id}) is 85 °C, which is > 70`;
    expect(await alarms()).toMatchObject([{ state: 'outstanding', message }]);
    await metric.push(60);
    expect(await alarms()).toMatchObject([{ state: 'resolved' }]);
    expect(await lab.events(node, 'SYS_THRESHOLD')).toMatchObject([
      { name: 'SYS_THRESHOLD_REACHED', severity: 'major', alarmId: (await alarms())[0].id },
      { name: 'SYS_THRESHOLD_REARMED', severity: 'normal' },
    ]);
  });

  test('no alarm outlives its limit, its threshold or its metric', async () => {
    const changes = [
      ({ path }) => lab.admin.patch(path, { value: 99 }),
      ({ path }) => lab.admin.delete(path),
      ({ metric }) => lab.admin.patch(metric.path, { enabled: false }),
      ({ metric }) => lab.admin.patch(metric.path, { scale: 0.1 }),
      ({ metric }) => lab.admin.delete(metric.path),
    ];
    for (const [index, change] of changes.entries()) {
      const subject = await watched(`changed-${index}`, {});
      await subject.metric.push(80);
      await lab.ok(change(subject));
      expect([index, await subject.alarms()]).toMatchObject([index, [{ state: 'terminated' }]]);
    }
  });

  test('a reader may look and not change, and a stranger sees nothing', async () => {
    const { node, metric, path } = await watched('guarded', {});
    const [reader, stranger] = [await lab.asUser({ grants: { read: [node] } }), await lab.asUser()];
    const attempts = async (client: typeof reader) =>
      [
        await client.get(`${metric.path}/history`),
        await client.get(`/v1/objects/${node}/thresholds`),
        await client.patch(path, { value: 1 }),
        await client.delete(metric.path),
        await client.post('/v1/metrics', { node, name: 'mine', origin: 'push' }),
      ].map(({ status }) => status);
    expect(await attempts(reader)).toEqual([200, 200, 403, 403, 403]);
    expect(await attempts(stranger)).toEqual([404, 404, 404, 404, 404]);
  });
});

test.each([
  [{ origin: 'snmp' }, /^oid: the origin snmp needs one/],
  [{ origin: 'snmp', oid: 'ifInOctets.1' }, /^oid: give a numeric OID/],
  [{ origin: 'push', command: 'uptime' }, /^command: the origin push has none/],
  [{ origin: 'ssh', command: 'systemctl restart nginx' }, /^command: only a read-only/],
  [{ origin: 'ssh', command: 'uptime', pattern: '(?<=x)(' }, /^pattern: Not an RE2/],
  [{ origin: 'script', script: 'absent' }, /absent was not found/],
  [{ origin: 'push', name: 'DEPTH' }, /^name: the node has a metric/],
])('%j is refused', async (fields, reason) => {
  expect(
    (await lab.admin.post('/v1/metrics', { node: 'pushed', name: 'new', ...fields })).body.reason,
  ).toMatch(reason);
});
