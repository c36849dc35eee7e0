import { type Actor, hasRight, type Right } from '../../core/access/actor';
import { seesAllSeenBy } from '../../core/access/visibility';
import { canReadRunScope, canReadScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';

/** Who can see and stop background work. A colleague is anyone who can read all that the work could. */

/** A condition on `runs`: the actor may stop it. Approvers and operator managers oversee others' background runs. */
export function runOverseenBy(actor: Actor): Sql {
  if (hasRight(actor, 'administer')) return sql`true`;
  const oversees = hasRight(actor, 'approve') || hasRight(actor, 'manage-operators');
  return sql`(runs.user_id = ${actor.id}
    or (${oversees} and runs.kind <> 'chat' and ${canReadRunScope(actor)}))`;
}

/** A condition on `runs`: the actor oversees it, or is a colleague and it is not private. */
export function runVisibleTo(actor: Actor): Sql {
  if (hasRight(actor, 'administer') || !hasRight(actor, 'use-assistant')) return runOverseenBy(actor);
  const isShared = sql`runs.kind = 'operator' or (runs.kind = 'task' and exists (
    select from tasks where tasks.id = runs.subject_id and ${isSharedWith(actor)}))`;
  return sql`(${runOverseenBy(actor)} or ((${isShared}) and ${canReadRunScope(actor)}))`;
}

/** A condition on `tasks`: the actor may change it. */
export function taskOwnedBy(actor: Actor): Sql {
  return hasRight(actor, 'administer') ? sql`true` : sql`tasks.owner_id = ${actor.id}`;
}

/** A condition on `tasks`. The read scope of its latest run includes those of the earlier runs. */
export function taskVisibleTo(actor: Actor): Sql {
  if (hasRight(actor, 'administer')) return sql`true`;
  const scope = sql`(
    select sight from runs latest where latest.kind = 'task' and latest.subject_id = tasks.id order by latest.id desc limit 1)`;
  return sql`(${taskOwnedBy(actor)}
    or (${isSharedWith(actor)} and ${seesAllSeenBy(actor, sql`tasks.owner_id`)} and ${canReadScope(actor, scope)}))`;
}

function isSharedWith(actor: Actor): Sql {
  return sql`not tasks.private and tasks.rights_used <@ ${actor.rights}::text[]`;
}

function taskOf(runId: number): Sql {
  return sql`id = (select subject_id from runs where runs.id = ${runId} and kind = 'task')`;
}

/** Call this in the transaction that gives a run something that only its user may see, such as a private note. */
export async function makeTaskPrivate(tx: Db, runId: number): Promise<void> {
  await tx.run`update tasks set private = true where ${taskOf(runId)} and not private`;
}

/** Hides a run's task from colleagues who lack a right that one of its calls needed, such as `read-files`. */
export async function recordRightUsed(tx: Db, runId: number, right: Right | 'signed-in'): Promise<void> {
  if (right === 'signed-in' || right === 'use-assistant') return;
  await tx.run`
    update tasks set rights_used = rights_used || ${right}::text where ${taskOf(runId)} and ${right} <> all(rights_used)`;
}
