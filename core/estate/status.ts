import { z } from 'zod';
import { type Sql, sql } from '../store/sql';
import { IN_MAINTENANCE, inMaintenance } from './monitored';
import { SEVERITIES } from './severity';

export const objectStatus = z.enum(['unmanaged', 'maintenance', 'unknown', ...SEVERITIES]);

/** A condition on `member`: its faults count toward a status. */
const COUNTS = sql`member.managed and not ${inMaintenance(sql`member.path`)}`;

const POLLED = sql`case reachability.state when 'up' then 'normal' when 'down' then 'critical' end::object_status`;

/** Checks each object at or below this object, which is fast for a node. */
const WORST_BELOW = sql`(
  select max(greatest(
    (select max(severity) from alarms where object_id = member.id and active)::text::object_status,
    (select ${POLLED} from reachability where node_id = member.id)))
  from objects member where (member.id = objects.id or member.parent_id = objects.id) and ${COUNTS})`;

/**
 * Propagates every poll result and active alarm up the tree. It runs once per query, and only if a row needs
 * it.
 */
const WORST_CARRIED_UP = sql`((
  select jsonb_object_agg(id, status) from (
    select above.id, max(status) as status from (
      select object_id, severity::text::object_status as status from alarms where active
      union all select node_id, ${POLLED} from reachability
    ) own join objects member on member.id = object_id and ${COUNTS}, unnest(member.path) as above(id)
    group by above.id) worst
) ->> objects.id::text)::object_status`;

function statusFrom(worst: Sql): Sql {
  return sql`case when not objects.managed then 'unmanaged' when ${IN_MAINTENANCE} then 'maintenance'
    else coalesce(${worst}, 'unknown')::text end`;
}

/**
 * An expression on `objects`: the worst poll result or active alarm in its subtree. Rights are inherited down
 * the tree, so the status depends only on objects that the viewer can see.
 */
export const STATUS: Sql = statusFrom(
  sql`case when objects.class = 'container' then ${WORST_CARRIED_UP} else ${WORST_BELOW} end`,
);

/** Like `STATUS`, for a query that may read thousands of objects. */
export const STATUS_IN_BULK: Sql = statusFrom(WORST_CARRIED_UP);
