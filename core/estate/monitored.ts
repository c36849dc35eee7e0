import { type Sql, sql } from '../store/sql';

export function inMaintenance(path: Sql): Sql {
  return sql`(${path} && array(select object_id from maintenance where state = 'active'))`;
}

/** A condition on `objects`: it, or something above it, is in maintenance. */
export const IN_MAINTENANCE = inMaintenance(sql`objects.path`);

/** A condition on `objects`: the object is managed and not in maintenance, so its faults are reported. */
export const MONITORED = sql`(objects.managed and not ${IN_MAINTENANCE})`;
