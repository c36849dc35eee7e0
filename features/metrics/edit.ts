import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { lockAlarms } from '../../core/estate/alarms';
import { raiseEvent } from '../../core/estate/events';
import { findNode } from '../../core/estate/objects';
import { ANOMALY_ENDED } from '../../core/estate/summaries';
import { refuseDuplicate } from '../../core/store/conflicts';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { assignments, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { EVERYTHING } from '../../temporal/names';
import { checkDefinition, type Definition, type MetricChanges } from './definition';
import { resetThresholds } from './thresholds';
import { findMetric, type MetricDetails } from './views';

const refuseTakenName = refuseDuplicate('name: the node has a metric of this name');

const MAX_PER_NODE = 5000;

/** After a change to one of these fields, the last value cannot be compared with the next. */
const MEANING = ['oid', 'command', 'pattern', 'script', 'counter', 'scale'] as const;

export async function createMetric(tx: Db, nodeId: number, metric: Definition): Promise<{ id: number }> {
  const { count } = await tx.one<{ count: number }>`select count(*) from metrics where node_id = ${nodeId}`;
  if (count >= MAX_PER_NODE)
    throw new Refusal('too-large', `A node has at most ${pluralize(MAX_PER_NODE, 'metric')}`);
  const created = await tx.one<{ id: number }>`
    insert into metrics (node_id, name, unit, origin, oid, command, pattern, script, counter, scale,
      interval_seconds, enabled, detect_anomalies)
    values (${nodeId}, ${metric.name}, ${metric.unit}, ${metric.origin}, ${metric.oid}, ${metric.command},
      ${metric.pattern}, ${metric.script}, ${metric.counter}, ${metric.scale}, ${metric.intervalSeconds},
      ${metric.enabled}, ${metric.detectAnomalies})
    returning id`.catch(refuseTakenName);
  await schedule(tx, created.id, metric);
  return created;
}

/** Validates the changes, and returns the metric before and after them. */
export async function checkChanges(
  context: Context,
  metricId: number,
  changes: MetricChanges,
): Promise<{ before: MetricDetails; after: Definition }> {
  const before = await findMetric(context.db, context.actor, metricId);
  const after = { ...before, ...changes };
  const node = await findNode(context.db, context.actor, before.nodeId);
  await checkDefinition(context, node.platform, after);
  return { before, after };
}

/** Call this in a transaction. Fields that are left out are kept, and so is the history. */
export async function editMetric(context: Context, metricId: number, changes: MetricChanges): Promise<void> {
  const { db: tx } = context;
  await lockAlarms(tx);
  const { before, after } = await checkChanges(context, metricId, changes);
  await tx.run`update metrics set ${assignments({ ...changes, name: after.name })} where id = ${metricId}`.catch(
    refuseTakenName,
  );

  const meansSomethingElse = MEANING.some((field) => before[field] !== after[field]);
  if (meansSomethingElse || before.enabled !== after.enabled) {
    await resetThresholds(tx, sql`metric_id = ${metricId}`);
    await tx.run`
      update metrics set revision = revision + 1, baseline = null, error = null, failing_since = null
      where id = ${metricId}`;
  }
  if (meansSomethingElse)
    await tx.run`update metrics set value = null, sampled_at = null where id = ${metricId}`;
  if (meansSomethingElse || !after.enabled || !after.detectAnomalies) await stopDetecting(tx, before);
  await schedule(tx, metricId, after);
}

export async function deleteMetric({ db: tx, actor }: Context, metricId: number): Promise<void> {
  await lockAlarms(tx);
  await stopDetecting(tx, await findMetric(tx, actor, metricId));
  await resetThresholds(tx, sql`metric_id = ${metricId}`);
  await tx.run`delete from metrics where id = ${metricId}`;
}

async function stopDetecting(tx: Db, { id, nodeId, name, anomalousSince }: MetricDetails): Promise<void> {
  await tx.run`delete from anomaly_profiles where metric_id = ${id}`;
  await tx.run`update metrics set anomaly = null, anomalous_since = null, detector = null where id = ${id}`;
  if (!anomalousSince) return;
  await raiseEvent(tx, {
    name: ANOMALY_ENDED,
    severity: 'normal',
    objectId: nodeId,
    message: `${name} (metric ${id}) was changed or deleted, so its anomaly is no longer followed`,
    details: { metricId: id },
  });
}

/** The workflow is not woken if it already has work due. This keeps a bulk load from flooding it with signals. */
async function schedule(
  tx: Db,
  metricId: number,
  { origin, enabled, detectAnomalies }: Definition,
): Promise<void> {
  const polled = enabled && origin !== 'push';
  if (polled && !(await tx.first`select from metrics where due_at < now() + interval '1 second' limit 1`)) {
    await wake(tx, 'collect', EVERYTHING);
  }
  await tx.run`update metrics set due_at = case when ${polled} then now() end where id = ${metricId}`;

  if (!enabled || !detectAnomalies) return;
  const added =
    await tx.run`insert into anomaly_profiles (metric_id) values (${metricId}) on conflict do nothing`;
  if (added) await wake(tx, 'profile', EVERYTHING);
}
