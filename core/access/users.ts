import { DatabaseError } from 'pg';
import { z } from 'zod';
import { Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, assignments, sql } from '../store/sql';
import { RIGHTS } from './actor';
import { OPERATOR_ACCOUNT_ID } from './load-actor';
import { clearLoginFailures } from './login';
import { generatePassword, hashPassword, newPassword } from './passwords';
import {
  adminExists,
  changePrincipals,
  idsByName,
  principalName,
  requireFreeName,
  rightList,
} from './principals';
import { endSessions } from './tokens';

const FOREIGN_KEY_VIOLATION = '23503';

export const userRow = z.object({
  id,
  username: z.string(),
  email: z.string().nullable(),
  rights: z.array(z.enum(RIGHTS)).describe("The user's own; their groups may add more"),
  groups: z.array(z.string()),
  enabled: z.boolean(),
  hasPassword: z.boolean(),
  builtIn: z.boolean(),
  createdAt: timestamp,
});
export type User = z.output<typeof userRow>;

const USERS = sql`
  select id, name as username, email, rights, enabled, password_hash is not null as has_password, built_in,
    created_at, array(
      select team.name from memberships join principals team on team.id = group_id
      where user_id = person.id order by team.name) as groups
  from principals person where kind = 'user'`;

export const userChanges = z
  .object({
    username: principalName,
    password: newPassword.describe('Without one, the user can only use API tokens'),
    email: z.email({ pattern: z.regexes.html5Email }).max(254).nullable(),
    rights: rightList,
    groups: z.array(z.string()).describe('The names of all of their groups'),
    enabled: z.boolean(),
  })
  .partial();
type UserChanges = z.output<typeof userChanges>;

export const newUser = userChanges.extend({ username: principalName });

export const userFilter = pageRequest.extend({ username: z.string().optional() });

export async function listUsers(db: Db, filter: z.output<typeof userFilter>): Promise<Page<User>> {
  const rows = await db.all<User>`
    ${USERS} and ${allOf(filter.username !== undefined && sql`lower(name) = lower(${filter.username})`)}
    ${oldestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}

export async function getUser(db: Db, userId: number): Promise<User> {
  return requireFound(await db.first<User>`${USERS} and id = ${userId}`, `User ${userId}`);
}

export function createUser(db: Db, user: z.output<typeof newUser>): Promise<User> {
  return changePrincipals(db, async (tx) => {
    await requireFreeName(tx, user.username);
    const created = await tx.one<{ id: number }>`
      insert into principals (kind, name) values ('user', ${user.username}) returning id`;
    return updateUser(tx, created.id, user);
  });
}

/** A new password, or being disabled, ends the user's sessions other than `keptTokenId`. */
export function updateUser(
  db: Db,
  userId: number,
  changes: UserChanges,
  keptTokenId?: number,
): Promise<User> {
  return changePrincipals(db, async (tx) => {
    const user = await getUser(tx, userId);
    if (userId === OPERATOR_ACCOUNT_ID) guardOperatorAccount(user, changes);
    const { username: name = user.username, password, email, rights, groups, enabled } = changes;
    await requireFreeName(tx, name, userId);

    const passwordHash = password === undefined ? undefined : await hashPassword(password);
    const passwordChangedAt = passwordHash && sql`now()`;
    await tx.run`
      update principals set ${assignments({ name, passwordHash, passwordChangedAt, email, rights, enabled })} where id = ${userId}`;
    if (groups) {
      const groupIds = await idsByName(tx, 'group', groups, 'groups');
      await tx.run`delete from memberships where user_id = ${userId}`;
      await tx.run`insert into memberships (user_id, group_id) select ${userId}, unnest(${groupIds}::integer[])`;
    }
    if (passwordHash) await clearLoginFailures(tx, name);
    if (passwordHash || enabled === false) await endSessions(tx, userId, keptTokenId);
    return getUser(tx, userId);
  });
}

function guardOperatorAccount(account: User, { username, password, rights }: UserChanges): void {
  if (password !== undefined) throw new Refusal('invalid', 'password: ai-operator cannot log in');
  if (username !== undefined && username !== account.username) {
    throw new Refusal('invalid', 'username: ai-operator cannot be renamed');
  }
  if (rights?.some((right) => right !== 'use-assistant')) {
    throw new Refusal('invalid', 'rights: ai-operator can have no right but use-assistant');
  }
}

/**
 * A user that runs, tasks or approvals refer to is disabled instead, so that the history stays complete. The
 * caller must have revoked the user's tokens.
 */
export function removeUser(db: Db, userId: number): Promise<'deleted' | 'disabled'> {
  return changePrincipals(db, async (tx) => {
    const user = await getUser(tx, userId);
    if (user.builtIn) throw new Refusal('conflict', `${user.username} is built in and cannot be deleted`);
    await tx.run`savepoint removal`;
    try {
      await tx.run`delete from principals where id = ${userId}`;
      return 'deleted';
    } catch (error) {
      if (!(error instanceof DatabaseError && error.code === FOREIGN_KEY_VIOLATION)) throw error;
    }
    await tx.run`rollback to savepoint removal`;
    await updateUser(tx, userId, { enabled: false });
    return 'disabled';
  });
}

/**
 * Creates the user `admin` on first start. Returns the password if it had to generate one;
 * of several processes that start together, only one gets it.
 */
export function ensureAdmin(db: Db, password: string | undefined): Promise<string | undefined> {
  return changePrincipals(db, async (tx) => {
    // A restore may leave no admin. Do not re-enable a disabled admin then, or bring back the initial
    // password.
    const isRestored = await tx.first`select from restores, principals where not built_in limit 1`;
    if (isRestored || (await adminExists(tx))) return undefined;
    const chosen = await resetAdmin(tx, 'admin', password);
    return password ? undefined : chosen;
  });
}

/**
 * Recovers access for someone who can reach the database. Makes `username` an enabled admin, creates the user
 * if needed, and ends their sessions and any lockout. Returns the password, which is generated unless given.
 */
export function resetAdmin(db: Db, username = 'admin', password?: string): Promise<string> {
  return changePrincipals(db, async (tx) => {
    const [existing] = (await listUsers(tx, { username, limit: 1 })).items;
    const user = existing ?? (await createUser(tx, { username }));
    const chosen = password || generatePassword();
    const rights = rightList.parse([...user.rights, 'administer']);
    await updateUser(tx, user.id, { password: chosen, rights, enabled: true });
    return chosen;
  });
}
