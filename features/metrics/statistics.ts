import type { Db } from '../../core/store/db';
import type { Statistics } from './detector-settings';
import { samplesBetween } from './history';

const DAYS = 30;
const LEAST_SAMPLES = 1000;
const LEAST_SAMPLES_OF_AN_HOUR = 10;

/** Returns undefined unless the last 30 days have enough samples. */
export function statisticsOf(db: Db, metricId: number): Promise<Statistics | undefined> {
  const now = new Date();
  return db.first<Statistics>`
    with seen as materialized (
      select value, extract(hour from time at time zone 'UTC') as hour, extract(dow from time at time zone 'UTC') as day,
        abs(value - lag(value) over earlier) * 60 / nullif(extract(epoch from time - lag(time) over earlier), 0) as change
      from ${samplesBetween(metricId, new Date(now.getTime() - DAYS * 86_400_000), now)}
      window earlier as (order by time)
    ), hours as (
      select hour, avg(value) as mean, stddev_pop(value) as deviation from seen
      group by hour having count(*) >= ${LEAST_SAMPLES_OF_AN_HOUR}
    ), days as (
      select day, sqrt(avg((value - mean) ^ 2)) as spread from seen join hours using (hour) group by rollup (day)
    ), whole as (
      select count(*) as samples, min(value), max(value), max(change) as change_max,
        percentile_cont('{0.01, 0.05, 0.5, 0.95, 0.99}'::float8[]) within group (order by value) as p,
        percentile_cont(0.99) within group (order by change) as change_p99
      from seen
    )
    select samples, min, p[1] as p1, p[2] as p5, p[3] as p50, p[4] as p95, p[5] as p99, max, change_p99, change_max,
      (select json_object_agg(hour, json_build_object('mean', mean, 'deviation', deviation)) from hours) as hours,
      (select json_object_agg(one.day, least(3, greatest(0.5, coalesce(one.spread / nullif(every.spread, 0), 1))))
        from days one, days every where one.day is not null and every.day is null) as weekdays
    from whole where samples >= ${LEAST_SAMPLES}`;
}
