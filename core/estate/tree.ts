import type { Actor } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import { sql } from '../store/sql';
import { checkInheritance } from './logins';
import { type EstateObject, findObject, inSubtree, type ObjectClass, ROOT_ID } from './objects';

const MAX_DEPTH = 32;

/**
 * Serializes changes to the tree, so that each change sees current paths. Take this lock before any other.
 */
export function lockTree(tx: Db): Promise<void> {
  return tx.serialize('object tree');
}

/**
 * Finds and checks the parent for an object of this class. `levels` is the height of the object's subtree.
 */
export async function findParent(
  db: Db,
  actor: Actor,
  parentId: number,
  childClass: ObjectClass,
  levels = 1,
): Promise<EstateObject> {
  const parent = await findObject(db, actor, parentId, 'modify');
  const wanted = childClass === 'interface' ? 'node' : 'container';
  if (parent.class !== wanted) {
    throw new Refusal(
      'invalid',
      `parentId: this ${childClass} must be in a ${wanted}, and ${parent.name} is not one`,
    );
  }
  if (parent.path.length + levels > MAX_DEPTH) {
    throw new Refusal('invalid', `parentId: the tree may be ${MAX_DEPTH} levels deep at most`);
  }
  return parent;
}

export async function moveObject(
  tx: Db,
  actor: Actor,
  object: EstateObject,
  parentId: number,
): Promise<void> {
  if (object.id === ROOT_ID) throw new Refusal('invalid', 'parentId: the root container cannot be moved');
  const { deepest } = await tx.one<{ deepest: number }>`
    select max(cardinality(path)) as deepest from objects where ${inSubtree(object.id)}`;
  const parent = await findParent(tx, actor, parentId, object.class, deepest - object.path.length + 1);
  if (parent.path.includes(object.id)) {
    throw new Refusal('invalid', `parentId: ${object.name} cannot be moved into itself`);
  }
  await refuseGainOfControl(tx, actor, object, parent);
  await checkInheritance(tx, actor, object, parent);
  await tx.run`
    update objects
    set path = ${parent.path}::integer[] || path[${object.path.length}:],
      parent_id = case id when ${object.id} then ${parent.id} else parent_id end
    where ${inSubtree(object.id)}`;
}

async function refuseGainOfControl(
  db: Db,
  actor: Actor,
  object: EstateObject,
  parent: EstateObject,
): Promise<void> {
  const gain = await db.first`
    select where ${pathAllows(actor, sql`${parent.path}::integer[]`, 'control')}
      and not ${pathAllows(actor, sql`${object.path}::integer[]`, 'control')}`;
  if (gain) {
    throw new Refusal('forbidden', `The move would give ${actor.name} the right "control" on ${object.name}`);
  }
}
