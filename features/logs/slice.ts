import type { Actor } from '../../core/access/actor';
import { messageFor } from '../../core/estate/full-message';
import { type Sql, sql } from '../../core/store/sql';
import { groupMatchesWhole, groupMayMatch, lineMatches, placesToRead } from './conditions';
import type { Selection } from './filter';

/** If more than this share of a block's lines may match, reading them all is faster than picking them out. */
const MOST_TO_PICK = 0.1;

/** A block, or a run of lines that is in none. */
export interface Range {
  firstId: number;
  lastId: number;
  earliest: Date;
  isGrouped: boolean;
}

/** When a query can take one row for a whole group of lines. */
export interface Summing {
  /** A condition on the group's `earliest` and `latest`. */
  when: Sql;
  /** The group is split into one row for each node, or for each host. Only its counts are then exact. */
  by?: 'object' | 'host';
}

export const LINE_BY_LINE: Summing = { when: sql`false` };

/** Nocturne's own events, with the columns of log_lines. */
const eventsFor = (reader: Actor): Sql => sql`(
  select id, time, object_id, hashtext(name || regexp_replace(message, '[^ ]*[0-9][^ ]*', '', 'g')) as pattern,
    case severity when 'critical' then 2 when 'major' then 3 when 'normal' then 6 else 4 end as severity,
    'events'::text as log, null::text as sender, null::text as host, null::text as facility, null::text as app,
    name as code, null::text as reported, message, details
  from (select id, time, object_id, name, severity, details, ${messageFor(reader)} as message from events) events)`;

export function tableOf({ log, reader }: Pick<Selection, 'log' | 'reader'>): Sql {
  return log === 'events' ? eventsFor(reader) : sql`log_lines`;
}

/**
 * A subquery of the matching lines in `ranges`. A row may stand for `count` lines, of which `id` is the first,
 * and which came from `time` to `latest`.
 */
export function linesIn(selection: Selection, ranges: Range[], summing: Summing): Sql {
  const lines = (where: Sql): Sql => sql`
    select id, time, time as latest, pattern, severity, log, facility, app, code, object_id,
      coalesce(host, sender) as host, 1 as count
    from ${tableOf(selection)} line where ${where} and ${lineMatches(selection)}`;
  // `offset 0` makes the planner use one index scan for each range. A new partition has no statistics to guide it.
  return sql`(
    with ranges as (
      select * from unnest(
        ${ranges.map(({ firstId }) => firstId)}::bigint[], ${ranges.map(({ lastId }) => lastId)}::bigint[],
        ${ranges.map(({ isGrouped }) => isGrouped)}::boolean[]) as range(first_id, last_id, is_grouped)
    ), groups as materialized (
      select first_id, last_id, found.* from ranges, lateral (
        select id, earliest, latest, count, pattern, severity, log, facility, app, code, object_id, object_ids, hosts, counts,
          case when ${summing.when} and ${groupMatchesWhole(selection)} then null
            else ${placesToRead(selection)} end as to_read
        from log_groups where id between first_id and last_id and ${groupMayMatch(selection)} offset 0) found
      where is_grouped
    ), read_whole as materialized (
      select first_id, last_id from ranges where not is_grouped
      union all
      select first_id, last_id from groups group by 1, 2
      having sum(cardinality(to_read)) > (last_id - first_id) * ${MOST_TO_PICK}::float8
    ), picked as (
      select * from groups where first_id not in (select first_id from read_whole)
    )
    select line.* from read_whole, lateral (${lines(sql`id between first_id and last_id`)} offset 0) line
    union all
    select line.* from (select id + unnest(to_read) as wanted, last_id from picked) places,
      lateral (${lines(sql`id = wanted`)} offset 0) line
    where wanted <= last_id
    union all
    select id, earliest, latest, pattern, severity, log, facility, app, code, ${sourcesOfGroup(summing)}
    from picked where to_read is null
  ) lines`;
}

function sourcesOfGroup(summing: Summing): Sql {
  if (summing.by === 'object') return sql`unnest(object_ids), null, unnest(counts)`;
  return summing.by === 'host' ? sql`null, unnest(hosts), unnest(counts)` : sql`object_id, null, count`;
}
