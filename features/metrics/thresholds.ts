import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { lockAlarms, setAlarmState } from '../../core/estate/alarms';
import { severity } from '../../core/estate/severity';
import { joinVisibleSource } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { assignments, type Sql, sql } from '../../core/store/sql';
import { quantity } from './definition';

export const THRESHOLD_SOURCE = 'threshold';
const MAX_THRESHOLDS_PER_METRIC = 10;

export const thresholdFields = z.object({
  condition: z.enum(['>', '>=', '<', '<=', '=', '!=']),
  value: quantity,
  samples: z.int().min(1).max(1000).describe('How many in a row raise the alarm, and clear it'),
  severity: severity.exclude(['normal']),
});
export type ThresholdFields = z.output<typeof thresholdFields>;

export const thresholdRow = thresholdFields.extend({
  id,
  metricId: id,
  metric: z.string(),
  nodeId: id,
  node: z.string(),
  active: z.boolean(),
});
export type ThresholdRow = z.output<typeof thresholdRow>;

export const thresholdAlarmKey = (thresholdId: number): string => `${THRESHOLD_SOURCE}:${thresholdId}`;

/** `condition` may refer to `thresholds`, `metrics` and `objects`. */
export async function listThresholds(
  db: Db,
  actor: Actor,
  condition: Sql,
  page: PageRequest,
): Promise<Page<ThresholdRow>> {
  const rows = await db.all<ThresholdRow>`
    select thresholds.id, metric_id, metrics.name as metric, node_id, objects.name as node,
      condition, thresholds.value, samples, severity, active
    from thresholds join metrics on metrics.id = metric_id ${joinVisibleSource(actor, sql`node_id`)}
    where ${condition} ${oldestFirst(sql`thresholds.id`, page)}`;
  return toPage(rows, page);
}

export async function findThreshold(db: Db, actor: Actor, thresholdId: number): Promise<ThresholdRow> {
  const { items } = await listThresholds(db, actor, sql`thresholds.id = ${thresholdId}`, { limit: 1 });
  return requireFound(items[0], `Threshold ${thresholdId}`);
}

export async function addThreshold(
  tx: Db,
  metricId: number,
  fields: ThresholdFields,
): Promise<{ id: number }> {
  const added = await tx.first<{ id: number }>`
    insert into thresholds (metric_id, condition, value, samples, severity)
    select ${metricId}, ${fields.condition}, ${fields.value}, ${fields.samples}, ${fields.severity}
    where (select count(*) from thresholds where metric_id = ${metricId}) < ${MAX_THRESHOLDS_PER_METRIC}
    returning id`;
  if (!added) throw new Refusal('too-large', `A metric has at most ${MAX_THRESHOLDS_PER_METRIC} thresholds`);
  return added;
}

/** A new limit resets the threshold. A new severity is applied to its alarm with the next sample. */
export async function editThreshold(
  tx: Db,
  before: ThresholdRow,
  changes: Partial<ThresholdFields>,
): Promise<void> {
  await lockAlarms(tx);
  const { condition, value, samples, severity } = { ...before, ...changes };
  if (condition !== before.condition || value !== before.value)
    await resetThresholds(tx, sql`id = ${before.id}`);
  await tx.run`update thresholds set ${assignments({ condition, value, samples, severity })} where id = ${before.id}`;
}

export async function deleteThreshold(tx: Db, thresholdId: number): Promise<void> {
  await resetThresholds(tx, sql`id = ${thresholdId}`);
  await tx.run`delete from thresholds where id = ${thresholdId}`;
}

/** The thresholds' alarms are terminated, not resolved, because nothing has recovered. */
export async function resetThresholds(tx: Db, condition: Sql): Promise<void> {
  await lockAlarms(tx);
  const ids =
    await tx.column<number>`update thresholds set active = false, streak = 0 where ${condition} returning id`;
  await setAlarmState(tx, sql`active and key = any(${ids.map(thresholdAlarmKey)})`, 'terminated');
}
