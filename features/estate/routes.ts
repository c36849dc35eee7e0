import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { createObject, deleteObject, updateObject } from '../../core/estate/edit-objects';
import type { Deletion } from '../../core/estate/keep-history';
import { newObject, objectChanges } from '../../core/estate/object-input';
import { getObject, objectDetails, objectMatch, searchObjects } from '../../core/estate/object-views';
import { findObject, inSubtree, objectClass } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { type Context, defineOperation, type NamedObject } from '../../engine/gate/operation';

/** Lets each feature keep what it knows about objects that are being deleted. */
export function tellFeatures(features: Context['features']): (tx: Db, deletion: Deletion) => Promise<void> {
  return async (tx, deletion) => {
    for (const feature of features) await feature.beforeObjectsDeleted?.(tx, deletion);
  };
}

// Listing and reading objects are functions of the General skill, which have routes.
export const operations = [
  defineOperation({
    name: 'create-object',
    description: 'Add a container, node or interface. Needs "modify" on its parent, the root unless given.',
    route: { method: 'POST', path: '/v1/objects', status: 201 },
    right: 'signed-in',
    input: newObject,
    output: byId,
    auditedOnResult: (object) => object.id,
    handler: createObject,
  }),
  defineOperation({
    name: 'update-object',
    description:
      'Change or move an object. What is left out is kept. Needs "modify" on it and on a new parent.',
    route: { method: 'PATCH', path: '/v1/objects/:object' },
    right: 'signed-in',
    input: objectChanges.extend({ object: id }),
    output: objectDetails,
    auditedOnResult: (object) => object.id,
    async handler(context, { object, ...changes }) {
      await updateObject(context, object, changes);
      return getObject(context.db, context.actor, object);
    },
  }),
  defineOperation({
    name: 'delete-object',
    description:
      'Delete an object. Its alarms, events and incidents move to the object above it. Needs "modify".',
    route: { method: 'DELETE', path: '/v1/objects/:object' },
    right: 'signed-in',
    input: z.object({
      object: id,
      recursive: z.boolean().default(false).describe('Delete a container that is not empty'),
    }),
    output: z.void(),
    async auditedOn({ db, actor }, { object }) {
      const top = await findObject(db, actor, object, 'modify');
      return db.all<NamedObject>`
        select id, name from objects where ${inSubtree(top.id)} and (id = ${top.id} or class <> 'interface') order by path`;
    },
    handler: ({ db, actor, features }, { object, recursive }) =>
      deleteObject(db, actor, object, recursive, tellFeatures(features)),
  }),
  defineOperation({
    name: 'search-objects',
    description:
      'Objects with this text in their name, alias or address, the best match first. "oslo/core" finds a Core in Oslo.',
    route: { method: 'POST', path: '/v1/objects/search' },
    right: 'signed-in',
    audited: false,
    input: z.object({ name: z.string().trim().min(1).max(255), class: objectClass.optional() }),
    output: z.array(objectMatch),
    handler: ({ db, actor }, input) => searchObjects(db, actor, input.name, input.class),
  }),
];
