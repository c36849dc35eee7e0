import { z } from 'zod';
import type { Actor } from '../access/actor';
import { loginFields } from '../access/credentials';
import { Refusal } from '../common/errors';
import { id } from '../common/schemas';
import type { Db } from '../store/db';
import { deleteObject, type ObjectEditor, updateObject } from './edit-objects';
import type { Deletion } from './keep-history';
import { objectChanges } from './object-input';
import { type EstateObject, findObjects } from './objects';
import { lockTree } from './tree';

const MAX_OBJECTS = 1000;

export const manyObjects = z.strictObject({
  objects: z.array(id).min(1).max(MAX_OBJECTS, 'choose 1,000 at most, or choose their container'),
});

export const bulkChanges = manyObjects.extend({
  ...objectChanges.pick({ parentId: true, credentialId: true, managed: true }).shape,
  login: loginFields.optional().describe('Each object gets this as its own login'),
  addTags: objectChanges.shape.tags,
  removeTags: objectChanges.shape.tags,
});

/** Works on each object in turn, in the caller's transaction. A refusal says which object stopped it. */
export async function forEachObject(
  objects: EstateObject[],
  work: (object: EstateObject) => Promise<unknown>,
): Promise<void> {
  for (const object of objects) {
    await work(object).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(error.kind, `Nothing was changed, because of ${object.name}. ${error.message}`);
    });
  }
}

function changeTags({ tags }: EstateObject, added: string[] = [], removed: string[] = []): string[] {
  const unwanted = new Set(removed.map((tag) => tag.toLowerCase()));
  const changed = [...new Set([...tags, ...added])].filter((tag) => !unwanted.has(tag.toLowerCase()));
  if (!objectChanges.shape.tags.safeParse(changed).success)
    throw new Refusal('too-large', 'It would have too many tags.');
  return changed;
}

/** An object whose container is moved too stays in that container. */
export async function updateObjects(
  editor: ObjectEditor,
  input: z.output<typeof bulkChanges>,
): Promise<void> {
  const { objects: ids, parentId, login, addTags, removeTags, ...changes } = input;
  await lockTree(editor.db);
  const chosen = new Set(ids);
  await forEachObject(await findObjects(editor.db, editor.actor, ids, 'modify'), async (object) => {
    const movesWithContainer = object.path.slice(0, -1).some((above) => chosen.has(above));
    await updateObject(editor, object.id, {
      ...changes,
      ssh: login,
      parentId: movesWithContainer ? undefined : parentId,
      tags: (addTags || removeTags) && changeTags(object, addTags, removeTags),
    });
  });
}

/** Deletes nothing that was not named: a container must be empty once the others are gone. */
export async function deleteObjects(
  tx: Db,
  actor: Actor,
  ids: number[],
  beforeDelete: (tx: Db, deletion: Deletion) => Promise<void>,
): Promise<void> {
  await lockTree(tx);
  const objects = await findObjects(tx, actor, ids, 'modify');
  const kept = await tx.first<{ container: string; name: string }>`
    select parent.name as container, objects.name from objects join objects parent on parent.id = objects.parent_id
    where parent.id = any(${ids}) and parent.class = 'container' and objects.id <> all(${ids}) limit 1`;
  if (kept) {
    const advice = 'Choose all that it holds too, or delete it by itself.';
    throw new Refusal(
      'conflict',
      `Nothing was changed, because ${kept.container} holds ${kept.name}. ${advice}`,
    );
  }
  await forEachObject(inDeletionOrder(objects), (object) =>
    deleteObject(tx, actor, object.id, false, beforeDelete),
  );
}

/** Each object comes before its parent, and a node before its jump host. */
function inDeletionOrder(objects: EstateObject[]): EstateObject[] {
  const ordered = new Set<EstateObject>();
  const seen = new Set<EstateObject>();
  const visit = (object: EstateObject): void => {
    if (seen.has(object)) return;
    seen.add(object);
    objects
      .filter(({ parentId, ssh }) => parentId === object.id || ssh.jumpHostId === object.id)
      .forEach(visit);
    ordered.add(object);
  };
  objects.forEach(visit);
  return [...ordered];
}
