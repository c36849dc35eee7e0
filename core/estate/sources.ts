import type { Actor } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { type Sql, sql } from '../store/sql';
import { ROOT_ID } from './objects';

/**
 * Joins alarms or events to their object, as `objects`, and drops the rows that the actor may not see. A row
 * without an object belongs to the root container.
 */
export function joinVisibleSource(actor: Actor, objectId: Sql): Sql {
  return sql`join objects
    on objects.id = coalesce(${objectId}, ${ROOT_ID}) and ${pathAllows(actor, sql`objects.path`)}`;
}

/** After `joinVisibleSource`: the object's name, null where there is none. An interface names its node too. */
export function sourceName(objectId: Sql): Sql {
  return sql`case
    when ${objectId} is null then null
    when objects.class = 'interface'
      then (select node.name from objects node where node.id = objects.parent_id) || ' ' || objects.name
    else objects.name end`;
}
