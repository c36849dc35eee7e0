import { type Sql, sql } from '../../core/store/sql';
import type { Selection } from './filter';

const WIDTHS = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const DAY = 86_400;
const MAX_BUCKETS = 60;

/** A period divided into equal steps that begin at round times. */
export interface Buckets {
  seconds: number;
  count: number;
  /** The number of a line's bucket, from 0. */
  ofLine: Sql;
  /** Whether all the lines of a group are in one bucket. */
  holdsGroup: Sql;
  startOf(bucket: number): Date;
}

export function bucketsOf({ since, until }: Selection): Buckets {
  const least = (until.getTime() - since.getTime()) / 1000 / MAX_BUCKETS;
  const seconds = WIDTHS.find((width) => width >= least) ?? Math.ceil(least / DAY) * DAY;
  const numberOf = (time: Date): number => Math.floor(time.getTime() / 1000 / seconds);
  const first = numberOf(since);
  const bucketOf = (time: Sql): Sql =>
    sql`(floor(date_part('epoch', ${time}) / ${seconds}) - ${first})::integer`;
  return {
    seconds,
    count: numberOf(until) - first + 1,
    ofLine: bucketOf(sql`time`),
    holdsGroup: sql`${bucketOf(sql`earliest`)} = ${bucketOf(sql`latest`)}`,
    startOf: (bucket) => new Date((first + bucket) * seconds * 1000),
  };
}
