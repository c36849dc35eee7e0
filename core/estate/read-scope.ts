import { type Actor, hasRight } from '../access/actor';
import { allObjectsAllow, seesAllSeenBy } from '../access/visibility';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { holdsRoot, ROOT_ID } from './objects';

/*
 * A model's text may quote all that its user can read, from a prompt, a memento or a list as well as from a node, and
 * need not name its source. The tops of all that are the text's sight. It is stored with the text, so that taking
 * rights from the author later does not open the text to others.
 */

/** An array: the tops of all that a user can read now, and all that the run that writes in their name has been given. */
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

/** A condition: the actor can read all of a sight. Once one of its tops is deleted, that takes the root. */
export function canReadScope(actor: Actor, sight: Sql): Sql {
  return holdsRoot(actor, 'read') ? sql`true` : allObjectsAllow(actor, sight);
}

/** A condition: the actor wrote the text, or can read all of its sight. */
export function isAuthorOrCanReadScope(actor: Actor, authorId: Sql, sight: Sql): Sql {
  return sql`(${authorId} = ${actor.id} or ${canReadScope(actor, sight)})`;
}

/** A condition on `runs`: the actor can read all that its user can, and all that the run could. */
export function canReadRunScope(actor: Actor): Sql {
  return sql`(${seesAllSeenBy(actor, sql`runs.user_id`)} and ${isAuthorOrCanReadScope(actor, sql`runs.user_id`, sql`runs.sight`)})`;
}

/** The same, as a condition on `approvals`, for the run that asked. */
export function canReadRequesterScope(actor: Actor): Sql {
  if (hasRight(actor, 'administer')) return sql`approvals.id is not null`;
  return sql`exists (select from runs where runs.id = approvals.run_id and ${canReadRunScope(actor)})`;
}

/** A condition on the comments of alarms or incidents. A person's is for all who see what it is on. */
export function mayReadComment(actor: Actor): Sql {
  return sql`(run_id is null or ${isAuthorOrCanReadScope(actor, sql`author_id`, sql`sight`)})`;
}
