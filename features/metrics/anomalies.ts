import { type NewEvent, raiseEvents } from '../../core/estate/events';
import { ANOMALY_DETECTED, ANOMALY_ENDED } from '../../core/estate/summaries';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { type Detector, detect, type Profile } from './detector';
import { describeValue, type Sample } from './samples';

interface Watched extends Profile {
  id: number;
  detector: Detector | null;
  since: Date | null;
}

/** Checks samples, in order, against their metrics' profiles. No model is called. */
export async function checkAnomalies(tx: Db, samples: Sample[]): Promise<void> {
  const watched = await tx.all<Watched>`
    select id, statistics, settings, detector, anomalous_since as since
    from anomaly_profiles join metrics on id = metric_id
    /* Once a profile is built, statistics is not null and settings is not null. */
    where built_at is not null and id = any(${samples.map(({ metric }) => metric.id)})`;
  if (watched.length === 0) return;
  const byId = new Map(watched.map((metric) => [metric.id, metric]));

  const events: NewEvent[] = [];
  for (const sample of samples) {
    const metric = byId.get(sample.metric.id);
    if (!metric) continue;
    metric.detector = detect(metric, metric.detector, sample);
    const { anomaly } = metric.detector;
    if ((anomaly === null) === (metric.since === null)) continue;
    metric.since = anomaly ? new Date(sample.time) : null;
    events.push(eventFor(sample, anomaly));
  }

  const states = watched.map(({ id, detector, since }) => ({ id, detector, since }));
  await tx.run`
    update metrics set detector = now.detector, anomaly = now.detector ->> 'anomaly', anomalous_since = since
    from jsonb_to_recordset(${json(states)}) as now(id integer, detector jsonb, since timestamptz)
    where metrics.id = now.id`;
  await raiseEvents(tx, events);
}

function eventFor(sample: Sample, anomaly: string | null): NewEvent {
  return {
    name: anomaly ? ANOMALY_DETECTED : ANOMALY_ENDED,
    severity: anomaly ? 'warning' : 'normal',
    objectId: sample.metric.nodeId,
    message: `${describeValue(sample)}, ${anomaly ?? 'which is normal again'}`,
    details: { metricId: sample.metric.id, value: sample.value },
  };
}
