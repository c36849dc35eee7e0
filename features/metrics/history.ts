import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { id, timestamp, unlisted } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { type Sql, sql } from '../../core/store/sql';
import { rounded } from './samples';
import { findMetric } from './views';

const MAX_DAYS = 400;
const PRUNED_AT_ONCE = 10_000;

const retention = defineSetting({
  name: 'Metrics.RetentionDays',
  description: 'Days for which the samples of metrics are kept. Anomaly profiles use the last 30.',
  schema: z.int().min(1).max(MAX_DAYS),
  default: 35,
});

export const historyRequest = z.object({
  id,
  period: unlisted(
    z
      .string()
      .regex(/^[1-9]\d{0,5}[mhd]$/, 'write it like 30m, 6h or 7d')
      .default('24h')
      .describe('How far back from `to`: 30m, 6h, 7d'),
  ),
  to: unlisted(z.iso.datetime({ offset: true }).optional().describe('Now, unless given')),
  since: moment.optional().describe('Like -7d, or ISO 8601. By default, 24 hours before `until`'),
  until: moment.optional(),
  points: z.int().min(1).max(1000).default(48).describe('The most to return'),
});

export const history = z.object({
  node: z.string(),
  name: z.string(),
  unit: z.string(),
  intervalSeconds: z.int(),
  from: timestamp,
  to: timestamp,
  stepSeconds: z.int(),
  summary: z.object({ samples: z.int(), min: z.number(), mean: z.number(), max: z.number() }).nullable(),
  points: z
    .array(z.tuple([timestamp, z.number(), z.number(), z.number()]))
    .describe("For each step that has samples: the first one's time, then mean, minimum and maximum"),
});
type History = z.output<typeof history>;

interface Step {
  time: Date;
  samples: number;
  mean: number;
  min: number;
  max: number;
}

/** The samples of a metric after `from` and up to `to`, as `time` and `value`. */
export function samplesBetween(metricId: number, from: Date, to: Date): Sql {
  return sql`(
    select time, value from metric_samples
    where metric_id = ${metricId} and hour > ${from}::timestamptz - interval '1 hour' and hour <= ${to}
      and time > ${from} and time <= ${to}) samples`;
}

export async function readMetricHistory(
  db: Db,
  actor: Actor,
  request: z.output<typeof historyRequest>,
): Promise<History> {
  const { node, name, unit, intervalSeconds } = await findMetric(db, actor, request.id);
  const now = Date.now();
  const to = dateOf(request.until ?? request.to ?? 'now', now);
  const from = request.since ? dateOf(request.since, now) : dateOf(request.period, to.getTime());
  const seconds = (to.getTime() - from.getTime()) / 1000;
  if (seconds <= 0) throw new Refusal('invalid', 'since: It must be before `until`');
  if (seconds > MAX_DAYS * 86_400)
    throw new Refusal('invalid', `${request.since ? 'since' : 'period'}: at most ${MAX_DAYS}d`);
  const stepSeconds = Math.ceil(seconds / request.points);

  const steps = await db.all<Step>`
    select min(time) as time, count(*) as samples, avg(value) as mean, min(value), max(value)
    from ${samplesBetween(request.id, from, to)}
    group by date_bin(make_interval(secs => ${stepSeconds}), time, ${new Date(from.getTime() + 1)}) order by 1`;
  return {
    node,
    name,
    unit,
    intervalSeconds,
    from,
    to,
    stepSeconds,
    summary: summarise(steps),
    points: steps.map(({ time, mean, min, max }) => [time, rounded(mean), rounded(min), rounded(max)]),
  };
}

function summarise(steps: Step[]): History['summary'] {
  if (steps.length === 0) return null;
  const samples = steps.reduce((sum, step) => sum + step.samples, 0);
  return {
    samples,
    min: rounded(Math.min(...steps.map(({ min }) => min))),
    mean: rounded(steps.reduce((sum, step) => sum + step.mean * step.samples, 0) / samples),
    max: rounded(Math.max(...steps.map(({ max }) => max))),
  };
}

/** Deletes one batch. Called every minute, this keeps up with 600,000 metrics. */
export async function pruneSamples(db: Db): Promise<void> {
  const days = await readSetting(db, retention);
  await db.run`
    delete from metric_hours where ctid = any(array(
      select ctid from metric_hours where hour < now() - make_interval(days => ${days}, hours => 1)
      limit ${PRUNED_AT_ONCE}))`;
}
