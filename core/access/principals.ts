import { z } from 'zod';
import { Refusal } from '../common/errors';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { RIGHTS } from './actor';
import { OPERATOR_ACCOUNT_ID } from './load-actor';
import { ACCESS_TOPIC } from './tokens';

/** ASCII only, so that no name in an audit row can pass for another. */
export const principalName = z
  .string()
  .max(100)
  .regex(/^[A-Za-z0-9][\w.@+-]*$/, 'must start with a letter or digit, and hold only those and . _ @ + -');

export const rightList = z.array(z.enum(RIGHTS)).overwrite((rights) => [...new Set(rights)]);

/**
 * Every change to users and groups goes through here. Changes are serialized, so that two admins cannot
 * remove each other at once.
 */
export function changePrincipals<Result>(db: Db, change: (tx: Db) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.serialize('principals');
    const hadAdmin = await adminExists(tx);
    const result = await change(tx);
    if (hadAdmin && !(await adminExists(tx))) {
      throw new Refusal('conflict', 'That would leave no admin who can log in');
    }
    if (await tx.first`select from memberships where user_id = ${OPERATOR_ACCOUNT_ID}`) {
      throw new Refusal(
        'invalid',
        'ai-operator cannot join a group, since it would gain the rights of the group',
      );
    }
    await publish(tx, ACCESS_TOPIC);
    return result;
  });
}

export async function adminExists(db: Db): Promise<boolean> {
  const admin = await db.first`
    select from principals person where enabled and password_hash is not null and exists (
      select from principals self where self.enabled and 'administer' = any(self.rights)
        and (self.id = person.id or self.id in (select group_id from memberships where user_id = person.id)))
    limit 1`;
  return admin !== undefined;
}

export async function requireFreeName(db: Db, name: string, ownId?: number): Promise<void> {
  const holder = await db.first<{ kind: string; name: string }>`
    select kind, name from principals where lower(name) = lower(${name}) and id is distinct from ${ownId}`;
  if (holder) throw new Refusal('conflict', `There is already a ${holder.kind} named ${holder.name}`);
}

/** The ids of the users or groups that the input's `field` names. */
export async function idsByName(
  db: Db,
  kind: 'user' | 'group' | 'user or group',
  names: string[],
  field: string,
): Promise<number[]> {
  const rows = await db.all<{ wanted: string; id: number | null }>`
    select wanted, id from unnest(${names}::text[]) as wanted
    left join principals on lower(name) = lower(wanted) and kind = any(${kind.split(' or ')})`;
  const ids = rows.map(({ wanted, id }) => {
    if (id === null) throw new Refusal('invalid', `${field}: there is no ${kind} named ${wanted}`);
    return id;
  });
  return [...new Set(ids)];
}
