import { z } from 'zod';
import { type Actor, OBJECT_RIGHTS, type ObjectRight } from '../access/actor';
import { OPERATOR_ACCOUNT_ID } from '../access/load-actor';
import { ACCESS_TOPIC } from '../access/tokens';
import { Refusal, requireFound } from '../common/errors';
import { id } from '../common/schemas';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { findObject } from './objects';

export const grant = z.object({
  principalId: id,
  principal: z.string(),
  kind: z.enum(['user', 'group']),
  rights: z.array(z.enum(OBJECT_RIGHTS)),
  objectId: id.describe('Where it was granted: the object itself or a container above it'),
  object: z.string(),
});
type Grant = z.output<typeof grant>;

/**
 * Every grant that applies to an object, from the root down. Only for admins, because it names every
 * ancestor.
 */
export async function listGrants(db: Db, actor: Actor, objectId: number): Promise<Grant[]> {
  const { path } = await findObject(db, actor, objectId);
  return db.all<Grant>`
    select principal_id, principals.name as principal, kind, grants.rights, object_id, objects.name as object
    from grants join principals on principals.id = principal_id join objects on objects.id = object_id
    where object_id = any(${path}) and kind <> 'operator'
    order by cardinality(path), lower(principals.name)`;
}

export async function setGrant(
  db: Db,
  actor: Actor,
  { objectId, principalId, rights }: { objectId: number; principalId: number; rights: ObjectRight[] },
): Promise<void> {
  await findObject(db, actor, objectId);
  const held = OBJECT_RIGHTS.filter((right) => right === 'read' || rights.includes(right));
  if (principalId === OPERATOR_ACCOUNT_ID && held.length > 1) {
    throw new Refusal('invalid', 'rights: the account that operators run as can only read');
  }
  const stored = await db.first`
    insert into grants (principal_id, object_id, rights)
    select id, ${objectId}, ${held} from principals where id = ${principalId} and kind <> 'operator'
    on conflict (principal_id, object_id) do update set rights = excluded.rights
    returning principal_id`;
  requireFound(stored, `User or group ${principalId}`);
  await publish(db, ACCESS_TOPIC);
}

export async function removeGrant(db: Db, objectId: number, principalId: number): Promise<void> {
  const removed = await db.first`
    delete from grants using principals
    where object_id = ${objectId} and principal_id = ${principalId} and principals.id = principal_id and kind <> 'operator'
    returning principal_id`;
  requireFound(removed, `A grant to ${principalId} on object ${objectId}`);
  await publish(db, ACCESS_TOPIC);
}
