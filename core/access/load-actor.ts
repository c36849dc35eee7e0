import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import { sql } from '../store/sql';
import { type Actor, hasRight, type ObjectRight, type Right, type RightsLimit } from './actor';
import { allObjectsAllow } from './visibility';

/** The account that operators run as. It cannot log in. */
export const OPERATOR_ACCOUNT_ID = 1;

/** A subquery: that account, and those of operators that are bound to a container. */
export const OPERATOR_ACCOUNTS = sql`(
  select id from principals account where account.kind = 'operator' or account.id = ${OPERATOR_ACCOUNT_ID})`;

/**
 * Returns undefined if the user is deleted, disabled, or no longer confirmed by the identity provider. Any
 * work that runs as that user must then stop.
 */
export async function loadActor(
  db: Db,
  userId: number,
  narrowedTo?: RightsLimit,
): Promise<Actor | undefined> {
  const row = await db.prepared.first<
    { name: string; kind: string; rights: Right[] } & Record<ObjectRight, number[]>
  >`
    with selves as (
      select id, rights from principals
      where enabled and id = any(array(select group_id from memberships where user_id = ${userId}) || ${userId}::integer)
    ), granted as (
      select object_id, grants.rights from grants join selves on selves.id = principal_id
    )
    select name, kind,
      array(select distinct unnest(rights) from selves) as rights,
      array(select object_id from granted) as read,
      array(select object_id from granted where 'control' = any(rights)) as control,
      array(select object_id from granted where 'modify' = any(rights)) as modify
    from principals where id = ${userId} and kind <> 'group' and enabled
      and (password_hash is not null or not exists (select from identities where user_id = ${userId} and valid_until <= now()))`;
  if (!row) return undefined;
  const { name, kind, rights, ...grants } = row;
  const user = { id: userId, name, rights, grants };
  if (kind === 'operator') return withinOperatorAccount(db, user);
  return narrowedTo ? narrow(db, user, narrowedTo) : user;
}

/** The account of a container's operators has the rights of ai-operator, and stops when that can no longer read it. */
async function withinOperatorAccount(db: Db, account: Actor): Promise<Actor | undefined> {
  const whole = await loadActor(db, OPERATOR_ACCOUNT_ID);
  const isCovered =
    whole && (await db.first`select where ${allObjectsAllow(whole, sql`${account.grants.read}::integer[]`)}`);
  return whole && isCovered ? { ...account, rights: whole.rights } : undefined;
}

/** A limited token loses only system rights, so an admin's token keeps its access to all objects. */
async function narrow(db: Db, user: Actor, narrowedTo: Right[]): Promise<Actor> {
  const narrowed = { ...user, rights: narrowedTo.filter((right) => hasRight(user, right)), narrowedTo };
  if (!hasRight(user, 'administer')) return narrowed;
  const roots = await db.prepared.column<number>`select id from objects where parent_id is null`;
  return { ...narrowed, grants: { read: roots, control: roots, modify: roots } };
}

/**
 * A limited token cannot start or instruct work that has a right which the token lacks, or it would gain that
 * right.
 */
export async function requireRightsOf(
  db: Db,
  actor: Actor,
  work: { ownerId: number; narrowedTo: RightsLimit },
  what: string,
): Promise<void> {
  if (!actor.narrowedTo) return;
  const owner = await loadActor(db, work.ownerId, work.narrowedTo);
  const lacking = owner?.rights.find((right) => !hasRight(actor, right));
  if (lacking)
    throw new Refusal('forbidden', `${what} runs with the right "${lacking}", which this token lacks`);
}
