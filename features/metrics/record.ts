import { pluralize, shorten } from '../../core/common/text';
import { lockAlarms } from '../../core/estate/alarms';
import { type NewEvent, raiseEvents } from '../../core/estate/events';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { checkAnomalies } from './anomalies';
import { checkThresholds } from './breaches';
import { MAX_MAGNITUDE } from './definition';
import { type RawValue, rateOf } from './rates';
import { type Sample, storeSamples } from './samples';

/** An error must already be redacted. */
export type ReadingOutcome = RawValue | { error: string };
export type MetricReading = { metricId: number; revision: number } & ReadingOutcome;

interface Metric {
  id: number;
  nodeId: number;
  name: string;
  unit: string;
  revision: number;
  counter: boolean | null;
  scale: number;
  intervalSeconds: number;
  value: number | null;
  sampledAt: Date | null;
  error: string | null;
  baseline: RawValue | null;
}

/** This size times the most thresholds that a metric can have equals the most alarms that can be raised at once. */
const BATCH_SIZE = 1000;
const LEAST_GAP_MS = 500;
const MAX_ERROR_LENGTH = 300;

/**
 * Stores readings, given in time order, and runs the checks on them. Returns how many were accepted. A reading is
 * skipped if it is not later than its metric's last reading, or if the metric has changed since.
 */
export async function recordReadings(db: Db, readings: MetricReading[]): Promise<number> {
  let taken = 0;
  for (let start = 0; start < readings.length; start += BATCH_SIZE) {
    taken += await db.transaction((tx) => recordBatch(tx, readings.slice(start, start + BATCH_SIZE)));
  }
  return taken;
}

async function recordBatch(tx: Db, readings: MetricReading[]): Promise<number> {
  // Edits take this lock too, so the state that is read here is the state that is written back.
  await lockAlarms(tx);
  const metrics = await tx.all<Metric>`
    select id, node_id, name, unit, revision, counter, scale, interval_seconds, value, sampled_at, error, baseline
    from metrics where enabled and id = any(${readings.map(({ metricId }) => metricId)}) order by id`;
  const byId = new Map(metrics.map((metric) => [metric.id, metric]));
  const failing = new Set(metrics.filter(({ error }) => error !== null));

  const samples: Sample[] = [];
  let taken = 0;
  for (const { metricId, revision, ...outcome } of readings) {
    const metric = byId.get(metricId);
    if (metric?.revision !== revision) continue;
    if ('error' in outcome) {
      metric.error = shorten(outcome.error, MAX_ERROR_LENGTH);
    } else if (outcome.time >= (metric.baseline?.time ?? metric.sampledAt?.getTime() ?? 0) + LEAST_GAP_MS) {
      samples.push(...take(metric, outcome));
      taken++;
    }
  }

  await saveStates(tx, metrics);
  await storeSamples(tx, samples);
  await checkThresholds(tx, samples);
  await checkAnomalies(tx, samples);
  await raiseEvents(tx, [
    ...eventsByNode(
      metrics.filter((metric) => metric.error !== null && !failing.has(metric)),
      failed,
    ),
    ...eventsByNode(
      [...failing].filter(({ error }) => error === null),
      restored,
    ),
  ]);
  return taken;
}

/** Updates the metric with this reading, and returns the resulting sample, if any. */
function take(metric: Metric, reading: RawValue): Sample[] {
  const unscaled = unscaledValue(metric, reading);
  Object.assign(metric, { baseline: reading, error: null });
  if (unscaled === undefined) return [];
  // Fifteen digits are all that a double holds: 3 times 0.1 must equal a threshold of 0.3.
  const scaled = metric.scale === 1 ? unscaled : Number((unscaled * metric.scale).toPrecision(15));
  if (!(Math.abs(scaled) <= MAX_MAGNITUDE)) {
    metric.error = `The value ${scaled} is out of range`;
    return [];
  }
  const value = Math.abs(scaled) < 1 / MAX_MAGNITUDE ? 0 : scaled;
  Object.assign(metric, { value, sampledAt: new Date(reading.time) });
  return [{ metric, time: reading.time, value }];
}

function unscaledValue(metric: Metric, reading: RawValue): number | undefined {
  const { counter, baseline, value, scale, intervalSeconds } = metric;
  if (!(counter ?? reading.bits)) return Number(reading.raw);
  if (!baseline) return undefined;
  return rateOf(baseline, reading, { lastRate: value === null ? null : value / scale, intervalSeconds });
}

async function saveStates(tx: Db, metrics: Metric[]): Promise<void> {
  await tx.run`
    update metrics set value = now.value, sampled_at = "sampledAt", baseline = now.baseline, error = now.error,
      failing_since = case when now.error is not null then coalesce(failing_since, now()) end
    from jsonb_to_recordset(${json(metrics)})
      as now(id integer, value double precision, "sampledAt" timestamptz, baseline jsonb, error text)
    where metrics.id = now.id`;
}

/** Makes one event for each node, because all of a node's metrics fail together when it stops answering. */
function eventsByNode(metrics: Metric[], eventFor: (subject: string, first: Metric) => NewEvent): NewEvent[] {
  const nodes = new Map<number, { first: Metric; others: number }>();
  for (const metric of metrics) {
    const node = nodes.get(metric.nodeId);
    if (node) node.others++;
    else nodes.set(metric.nodeId, { first: metric, others: 0 });
  }
  return [...nodes.values()].map(({ first, others }) => {
    const subject = `${first.name} (metric ${first.id})${others ? ` and ${pluralize(others, 'other')}` : ''}`;
    return { ...eventFor(subject, first), objectId: first.nodeId, details: { metricId: first.id } };
  });
}

function failed(subject: string, { error }: Metric): NewEvent {
  return {
    name: 'SYS_COLLECTION_FAILED',
    severity: 'warning',
    message: `${subject} cannot be collected: ${error}`,
  };
}

function restored(subject: string): NewEvent {
  return {
    name: 'SYS_COLLECTION_RESTORED',
    severity: 'normal',
    message: `${subject} can be collected again`,
  };
}
