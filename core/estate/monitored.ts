import { sql } from '../store/sql';

/** A condition on `objects`: it, or something above it, is in maintenance. */
export const IN_MAINTENANCE = sql`(objects.path && array(select object_id from maintenance where state = 'active'))`;

/** A condition on `objects`: the object is managed and not in maintenance, so its faults are reported. */
export const MONITORED = sql`(objects.managed and not ${IN_MAINTENANCE})`;
