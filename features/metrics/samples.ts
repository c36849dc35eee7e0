import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';

export interface Sample {
  metric: { id: number; nodeId: number; name: string; unit: string };
  /** Milliseconds since 1970. */
  time: number;
  value: number;
}

const HOUR_MS = 3_600_000;

/** Rounds a value for display, to hide floating-point noise. */
export function rounded(value: number): number {
  return Math.abs(value) >= 100_000 ? Math.round(value) : Number(value.toPrecision(6));
}

export function describeValue({ metric, value }: Sample): string {
  return `${metric.name} (metric ${metric.id}) is ${rounded(value)} ${metric.unit}`.trimEnd();
}

export async function storeSamples(db: Db, samples: Sample[]): Promise<void> {
  const rows = samples.map(({ metric, time, value }) => {
    const ms = time % HOUR_MS;
    return { id: metric.id, hour: new Date(time - ms), ms, value };
  });
  await db.run`
    insert into metric_hours (metric_id, hour, offsets, readings)
    select id, hour, array_agg(ms order by ms), array_agg(value order by ms)
    from jsonb_to_recordset(${json(rows)}) as sample(id integer, hour timestamptz, ms integer, value double precision)
    group by id, hour
    on conflict (metric_id, hour) do update
    set offsets = metric_hours.offsets || excluded.offsets, readings = metric_hours.readings || excluded.readings`;
}
