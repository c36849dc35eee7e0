import { z } from 'zod';
import { type Sql, sql } from '../store/sql';
import { SEVERITIES } from './severity';

/** In the order of the Postgres enum `object_status`. */
export const objectStatus = z.enum(['unmanaged', 'unknown', ...SEVERITIES]);
export type ObjectStatus = z.output<typeof objectStatus>;

const OWN_STATUS = sql`greatest(
  (select max(severity) from alarms where object_id = member.id and active)::text::object_status,
  (select case state when 'up' then 'normal' when 'down' then 'critical' end
    from reachability where node_id = member.id)::object_status)`;

/**
 * Over `objects`: the worst poll or active alarm at or below it. Rights only widen down the tree,
 * so an object's status rests on nothing that its viewer cannot see.
 */
export const STATUS: Sql = sql`case when not objects.managed then 'unmanaged' else coalesce((
  select max(${OWN_STATUS}) from objects member where member.path @> array[objects.id] and member.managed
), 'unknown') end`;
