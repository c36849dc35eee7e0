import { clearAlarms, type NewAlarm, raiseAlarms } from '../../core/estate/alarms';
import { type NewEvent, raiseEvents } from '../../core/estate/events';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { describeValue, type Sample } from './samples';
import { THRESHOLD_SOURCE, type ThresholdFields, thresholdAlarmKey } from './thresholds';

interface Threshold extends ThresholdFields {
  id: number;
  metricId: number;
  active: boolean;
  streak: number;
}

const COMPARISONS: Record<Threshold['condition'], (value: number, limit: number) => boolean> = {
  '>': (value, limit) => value > limit,
  '>=': (value, limit) => value >= limit,
  '<': (value, limit) => value < limit,
  '<=': (value, limit) => value <= limit,
  '=': (value, limit) => value === limit,
  '!=': (value, limit) => value !== limit,
};

/** Checks samples, in order, against their thresholds. An alarm repeats for as long as its threshold is breached. */
export async function checkThresholds(tx: Db, samples: Sample[]): Promise<void> {
  const thresholds = await tx.all<Threshold>`
    select * from thresholds where metric_id = any(${samples.map(({ metric }) => metric.id)}) order by id`;
  if (thresholds.length === 0) return;
  const byMetric = new Map(thresholds.map(({ metricId }): [number, Threshold[]] => [metricId, []]));
  for (const threshold of thresholds) byMetric.get(threshold.metricId)?.push(threshold);

  const crossings: (NewEvent & { key: string })[] = [];
  const firing = new Map<string, NewAlarm>();
  const recovered = new Set<string>();
  for (const sample of samples) {
    for (const threshold of byMetric.get(sample.metric.id) ?? []) {
      const breached = COMPARISONS[threshold.condition](sample.value, threshold.value);
      const crossed = advance(threshold, breached);
      const alarm = alarmFor(threshold, sample, breached);
      if (crossed) crossings.push({ ...alarm, ...crossing(threshold) });
      if (threshold.active && breached) {
        firing.set(alarm.key, alarm);
        recovered.delete(alarm.key);
      } else if (crossed) {
        firing.delete(alarm.key);
        recovered.add(alarm.key);
      }
    }
  }

  await tx.run`
    update thresholds set active = now.active, streak = now.streak
    from jsonb_to_recordset(${json(thresholds)}) as now(id integer, active boolean, streak integer)
    where thresholds.id = now.id and (thresholds.active, thresholds.streak) <> (now.active, now.streak)`;
  const alarmIds = new Map((await raiseAlarms(tx, [...firing.values()])).map(({ key, id }) => [key, id]));
  await raiseEvents(
    tx,
    crossings.map(({ key, ...event }) => ({ ...event, alarmId: alarmIds.get(key) })),
  );
  if (recovered.size > 0) await clearAlarms(tx, [...recovered]);
}

/** Counts one sample, and returns whether that turned the threshold on or off. */
function advance(threshold: Threshold, breached: boolean): boolean {
  threshold.streak = breached === threshold.active ? 0 : threshold.streak + 1;
  if (threshold.streak < threshold.samples) return false;
  Object.assign(threshold, { active: breached, streak: 0 });
  return true;
}

function crossing({ active, severity }: Threshold): Pick<NewEvent, 'name' | 'severity'> {
  return active
    ? { name: 'SYS_THRESHOLD_REACHED', severity }
    : { name: 'SYS_THRESHOLD_REARMED', severity: 'normal' };
}

function alarmFor(threshold: Threshold, sample: Sample, breached: boolean): NewAlarm {
  const { metric, value } = sample;
  return {
    key: thresholdAlarmKey(threshold.id),
    source: THRESHOLD_SOURCE,
    objectId: metric.nodeId,
    severity: threshold.severity,
    message: `${describeValue(sample)}, ${breached ? 'which is' : 'no longer'} ${threshold.condition} ${threshold.value}`,
    details: { metricId: metric.id, thresholdId: threshold.id, value },
  };
}
