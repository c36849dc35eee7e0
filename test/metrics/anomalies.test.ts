import fc from 'fast-check';
import { changesSince, currentCursor } from '../../core/estate/digest';
import { type Detector, detect } from '../../features/metrics/detector';
import type { Statistics } from '../../features/metrics/detector-settings';
import { defaultSettings, detectorSettings, settingsFrom } from '../../features/metrics/detector-settings';
import { buildProfiles } from '../../features/metrics/profiles';
import { MINUTE, useMetrics } from './support';

const lab = useMetrics();
const signal = new AbortController().signal;

const statistics: Statistics = {
  ...{
    samples: 5000,
    min: 40,
    p1: 45,
    p5: 47,
    p50: 50,
    p95: 53,
    p99: 55,
    max: 60,
    changeP99: 7,
    changeMax: 12,
  },
  hours: { 0: { mean: 50, deviation: 2 } },
  weekdays: { 4: 2 },
};

/** The anomaly after each value, a minute apart from the first hour of a Thursday. */
function verdicts(settings: object, values: number[]) {
  const profile = { statistics, settings: detectorSettings.parse({ sensitivity: null, ...settings }) };
  let detector: Detector | null = null;
  return values.map((value, index) => {
    detector = detect(profile, detector, { time: index * MINUTE, value });
    return detector.anomaly;
  });
}

test.each([
  [{ upperBound: 90 }, [50, 90, 91], /above its upper bound/],
  [{ lowerBound: 10 }, [50, 10, 9], /below its lower bound/],
  [{ sensitivity: 2.5 }, [59, 59, 59, 61, 61, 50, 61, 39, 61], /far from the 50/],
  [{ maxChangePerMinute: 20 }, [50, 70, 49], /changing by 21/],
  [{ dropPercent: 50 }, [50, 50, 26, 20], /over 50% below its recent average of 42.8/],
  [{ sustainedHigh: { above: 55, minutes: 2 } }, [56, 56, 50, 56, 56, 56], /above 55 for over 2 minutes/],
])('%j goes off at the last of %j', (settings, values, reason) => {
  expect(verdicts(settings, values)).toEqual([
    ...values.slice(1).map(() => null),
    expect.stringMatching(reason),
  ]);
});

test("whatever a model answers, the metric's everyday value is no anomaly", () => {
  const number = fc.option(fc.double({ min: -1e6, max: 1e6, noNaN: true }));
  const names = ['lowerBound', 'upperBound', 'sensitivity', 'maxChangePerMinute', 'dropPercent'];
  const answers = fc.record({
    ...Object.fromEntries(names.map((name) => [name, number])),
    sustainedHigh: fc.record({ above: number, minutes: number }),
  });
  fc.assert(
    fc.property(answers, (answer) => {
      const settings = settingsFrom(JSON.stringify(answer), statistics) ?? defaultSettings(statistics);
      expect(verdicts(settings, [50, 52, 48, 51, 49, 50, 52, 50]).filter(Boolean)).toEqual([]);
    }),
    { seed: 3 },
  );
  for (const reply of ['Sorry.', '{}', '{"sensitivity": "high"}', '{"sensitivity": null}'])
    expect(settingsFrom(reply, statistics)).toBeUndefined();
});

async function seasoned(name: string, samples: number) {
  const node = await lab.node(name);
  const start = Date.now() - (samples + 30) * MINUTE;
  const metric = await lab.metric(node, 'sessions', { origin: 'push', detectAnomalies: true }, start);
  await metric.push(...Array.from({ length: samples }, (_, index) => 48 + (index % 5)));
  const hoursToRebuild = async () =>
    (
      await lab.db
        .column`select round(extract(epoch from due_at - now()) / 3600)::integer from anomaly_profiles where metric_id = ${metric.id}`
    )[0];
  return { node, metric, hoursToRebuild };
}

function build(answer: () => string) {
  const usage = { inputTokens: 100, cachedTokens: 0, outputTokens: 10 };
  const complete = jest.fn(
    async (..._: any[]) => ({ text: answer(), provider: 'lab', model: 'lab', usage }) as any,
  );
  const services = { ...lab.services, models: { ...lab.services.models, serves: () => true, complete } };
  return buildProfiles(services, signal).then(() => complete.mock.calls);
}

test('one call picks the detectors; an anomaly and its end then reach digests with no further call', async () => {
  const young = await seasoned('young', 999);
  const { node, metric, hoursToRebuild } = await seasoned('busy', 3000);
  const calls = await build(() => '```json\n{"sensitivity": 0.1, "upperBound": 80}\n```');
  expect(calls).toMatchObject([[{ slot: 'analytical' }, { tools: [] }, {}]]);
  expect(calls[0]![1].messages[0].text).toContain('"samples":3000,"min":48,"p1":48,"p5":48,"p50":50');
  expect((await metric.get()).profile).toMatchObject({
    chosenBy: 'model',
    settings: { sensitivity: 2, upperBound: 80 },
  });
  expect([(await young.metric.get()).profile, await young.hoursToRebuild(), await hoursToRebuild()]).toEqual([
    null,
    1,
    24,
  ]);

  const current = async (client = lab.admin) =>
    (await client.get('/v1/operational-status')).body.anomalies.items;
  const cursor = await currentCursor(lab.db);
  await metric.push(50, 70, 70, 70, 70);
  const first = await changesSince(lab.db, lab.admin.actor, cursor);
  expect(first.digest.anomalies.items).toMatchObject([{ objectId: node, count: 1 }]);
  expect(await current()).toMatchObject([
    { metricId: metric.id, reason: expect.stringMatching(/usual at this hour/) },
  ]);
  expect(await current(await lab.asUser())).toEqual([]);

  await metric.push(50, 50, 50);
  const { digest } = await changesSince(lab.db, lab.admin.actor, first.cursor);
  expect([digest.anomalies.total, digest.anomaliesEnded.total, await current()]).toEqual([0, 1, []]);
});

test('when no model answers, defaults serve, and it is asked again hourly three times', async () => {
  const { metric, hoursToRebuild } = await seasoned('unadvised', 1000);
  const waits: unknown[] = [];
  for (let attempt = 0; attempt < 4; attempt++) {
    await lab.db.run`update anomaly_profiles set due_at = now() where metric_id = ${metric.id}`;
    await build(() => {
      throw new Error('unreachable');
    });
    waits.push(await hoursToRebuild());
  }
  expect(waits).toEqual([1, 1, 1, 24]);
  await metric.push(500);
  expect(await metric.get()).toMatchObject({
    profile: { chosenBy: 'defaults' },
    problem: expect.stringMatching(/upper bound/),
  });
  await lab.ok(lab.admin.patch(metric.path, { detectAnomalies: false }));
  expect(await metric.get()).toMatchObject({ profile: null, problem: null });
});
