import { type Sql, sql } from '../store/sql';
import { type Actor, hasRight, type ObjectRight } from './actor';

/** A condition on a `path` column of `objects`: the actor has the right there, or further up the tree. */
export function pathAllows(actor: Actor, path: Sql, right: ObjectRight = 'read'): Sql {
  return hasRight(actor, 'administer') ? sql`true` : sql`${path} && ${actor.grants[right]}::integer[]`;
}

/** A condition on a column that holds an object's id. Only admins pass when it is null or dangling. */
export function objectAllows(actor: Actor, objectId: Sql, right: ObjectRight = 'read'): Sql {
  return allObjectsAllow(actor, sql`array[${objectId}]`, right);
}

/** A condition on an array of object ids: the actor has the right on every one. */
export function allObjectsAllow(actor: Actor, objectIds: Sql, right: ObjectRight = 'read'): Sql {
  if (hasRight(actor, 'administer')) return sql`true`;
  return sql`not exists (
    select from unnest(${objectIds}) as wanted(id) where not exists (
      select from objects guarded where guarded.id = wanted.id and ${pathAllows(actor, sql`guarded.path`, right)}))`;
}

/**
 * A condition on a column that holds a user's id: the actor can read every object that this user can.
 * Text that a model wrote in a user's name may mention any of them.
 */
export function seesAllSeenBy(actor: Actor, userId: Sql): Sql {
  if (hasRight(actor, 'administer')) return sql`true`;
  const selves = sql`(array(select group_id from memberships where memberships.user_id = seer.id) || seer.id)`;
  const granted = sql`array(select object_id from grants where principal_id = any(${selves}))`;
  // The user appears in only one equality, so that Postgres evaluates this once per user and not once per
  // row.
  return sql`not exists (
    select from principals seer where seer.id = ${userId} and seer.id <> ${actor.id} and (
      exists (select from principals other where other.id = any(${selves}) and 'administer' = any(other.rights))
      or not ${allObjectsAllow(actor, granted)}))`;
}
