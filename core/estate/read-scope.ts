import { type Actor, hasRight } from '../access/actor';
import { allObjectsAllow, seesAllSeenBy } from '../access/visibility';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { holdsRoot, ROOT_ID } from './objects';

/**
 * A model's text may quote anything that its user can read, without naming the source. The roots of those
 * subtrees are the text's read scope, which is stored in columns named `sight`. It is stored with the text,
 * so that removing rights from the author later does not reveal the text to more readers.
 */

/**
 * An array: the roots of all that a user can read now, plus the read scope of the run that writes for them.
 */
export function readScopeSql(userId: number, runId?: number | null): Sql {
  const selves = sql`(array(select group_id from memberships where memberships.user_id = ${userId}) || ${userId}::integer)`;
  return sql`array(
    select object_id from grants where principal_id = any(${selves})
    union select ${ROOT_ID}::integer from principals self where self.id = any(${selves}) and 'administer' = any(self.rights)
    union select unnest(writing.sight) from runs writing where writing.id = ${runId})`;
}

export function loadReadScope(db: Db, userId: number, runId?: number): Promise<number[]> {
  return db.column<number>`select unnest(${readScopeSql(userId, runId)})`;
}

/**
 * A condition: the actor can read the whole scope. If one of its roots was deleted, this needs the root
 * container.
 */
export function canReadScope(actor: Actor, scope: Sql): Sql {
  return holdsRoot(actor, 'read') ? sql`true` : allObjectsAllow(actor, scope);
}

/** A condition: the actor wrote the text, or can read its whole scope. */
export function isAuthorOrCanReadScope(actor: Actor, authorId: Sql, scope: Sql): Sql {
  return sql`(${authorId} = ${actor.id} or ${canReadScope(actor, scope)})`;
}

/** A condition on `runs`: the actor can read all that its user can, and all that the run could. */
export function canReadRunScope(actor: Actor): Sql {
  return sql`(${seesAllSeenBy(actor, sql`runs.user_id`)} and ${isAuthorOrCanReadScope(actor, sql`runs.user_id`, sql`runs.sight`)})`;
}

/** `canReadRunScope` as a condition on `approvals`, for the run that asked for approval. */
export function canReadRequesterScope(actor: Actor): Sql {
  if (hasRight(actor, 'administer')) return sql`approvals.id is not null`;
  return sql`exists (select from runs where runs.id = approvals.run_id and ${canReadRunScope(actor)})`;
}

/**
 * A condition on alarm or incident comments. A person's comment is visible to all who can see the alarm or
 * incident.
 */
export function mayReadComment(actor: Actor): Sql {
  return sql`(run_id is null or ${isAuthorOrCanReadScope(actor, sql`author_id`, sql`sight`)})`;
}
