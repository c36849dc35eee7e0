import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findObject, inSubtree, objectRef } from '../../core/estate/objects';
import { severity } from '../../core/estate/severity';
import { joinVisibleSource } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, sql } from '../../core/store/sql';
import { origin } from './definition';
import { detectorSettings } from './detector-settings';

const state = z.enum(['ok', 'breached', 'anomalous', 'error', 'stale', 'no-data', 'disabled']);

export const metricRow = z.object({
  id,
  nodeId: id,
  node: z.string(),
  name: z.string(),
  value: z.number().nullable().describe('The latest, which is old if the state is error, stale or disabled'),
  unit: z.string(),
  sampledAt: timestamp.nullable(),
  state,
  severity: severity.nullable().describe('Of its worst active threshold'),
  problem: z.string().nullable().describe('Why it cannot be collected, or else why it is anomalous'),
});
export type MetricRow = z.output<typeof metricRow>;

export const metricDetails = metricRow.extend({
  origin,
  oid: z.string().nullable(),
  command: z.string().nullable(),
  pattern: z.string().nullable(),
  script: z.string().nullable(),
  counter: z.boolean().nullable(),
  scale: z.number(),
  intervalSeconds: z.int(),
  enabled: z.boolean(),
  detectAnomalies: z.boolean(),
  failingSince: timestamp.nullable(),
  anomalousSince: timestamp.nullable(),
  profile: z
    .object({ builtAt: z.string(), chosenBy: z.enum(['model', 'defaults']), settings: detectorSettings })
    .nullable()
    .describe('Null until there are 1,000 samples'),
});
export type MetricDetails = z.output<typeof metricDetails>;

export const metricFilter = pageRequest.extend({
  object: objectRef.optional().describe('A node, or a container for all that it holds'),
  search: z.string().max(255).optional().describe("In the metric's or the node's name"),
  state: state.optional(),
});

/** A condition on `metrics`: the latest value is recent enough to be current. */
export const IS_CURRENT = sql`enabled and error is null and sampled_at > now() - 3 * make_interval(secs => interval_seconds)`;

const SEVERITY = sql`(select max(severity) from thresholds where metric_id = metrics.id and active)`;

const STATE = sql`case
  when not (enabled and managed) then 'disabled'
  when error is not null then 'error'
  when sampled_at is null then 'no-data'
  when not (${IS_CURRENT}) then 'stale'
  when ${SEVERITY} is not null then 'breached'
  when anomaly is not null then 'anomalous'
  else 'ok' end`;

const ROW = sql`metrics.id, node_id, objects.name as node, metrics.name, value, unit, sampled_at, ${STATE} as state,
  ${SEVERITY} as severity, coalesce(error, anomaly) as problem`;

export async function listMetrics(
  db: Db,
  actor: Actor,
  filter: z.output<typeof metricFilter>,
): Promise<Page<MetricRow>> {
  const scope = filter.object && (await findObject(db, actor, filter.object));
  const rows = await db.all<MetricRow>`
    select ${ROW} from metrics ${joinVisibleSource(actor, sql`node_id`)}
    where ${allOf(
      scope && inSubtree(scope.id),
      filter.search && sql`strpos(lower(objects.name || ' ' || metrics.name), lower(${filter.search})) > 0`,
      filter.state && sql`${STATE} = ${filter.state}`,
    )} ${oldestFirst(sql`metrics.id`, filter)}`;
  return toPage(rows, filter);
}

export async function findMetric(db: Db, actor: Actor, metricId: number): Promise<MetricDetails> {
  const metric = await db.first<MetricDetails>`
    select ${ROW}, origin, oid, command, pattern, script, counter, scale, interval_seconds, enabled, detect_anomalies,
      failing_since, anomalous_since, (
        select json_build_object('builtAt', built_at, 'chosenBy', chosen_by, 'settings', settings)
        from anomaly_profiles where metric_id = metrics.id and built_at is not null) as profile
    from metrics ${joinVisibleSource(actor, sql`node_id`)} where metrics.id = ${metricId}`;
  return requireFound(metric, `Metric ${metricId}`);
}
