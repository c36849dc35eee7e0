import { dateOf, moment } from '../common/moment';
import { allOf, type Sql, sql } from './sql';

/** The fields of a list that can be limited to a period. */
export const period = {
  since: moment.optional().describe('Like -12h, or ISO 8601'),
  until: moment.optional(),
};

/** A condition: `start` is not after the period, and `end` is not before it. */
export function inPeriod({ since, until }: { since?: string; until?: string }, start: Sql, end = start): Sql {
  return allOf(since && sql`${end} >= ${dateOf(since)}`, until && sql`${start} <= ${dateOf(until)}`);
}
