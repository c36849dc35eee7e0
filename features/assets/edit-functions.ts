import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import { byObject, findObject, holdsRoot, ROOT_ID } from '../../core/estate/objects';
import { type Assessment, type Context, defineFunction } from '../../engine/gate/operation';
import { assetDetails, getAsset, valuesFromNode } from './autofill';
import {
  assetEdits,
  autofillAsset,
  checkNewAsset,
  createAsset,
  deleteAsset,
  editAsset,
  findLinkable,
  linkAsset,
  newAsset,
  unlinkAsset,
} from './edit-assets';
import { checkProperties, type Values } from './properties';
import { type Asset, findAsset } from './views';

/** The targets of a change are the objects that control access to the asset, before and after the change. */
async function changeTo(
  { db, actor }: Context,
  objectIds: (number | null)[],
  reason: string,
): Promise<Assessment> {
  if (objectIds.includes(null) && !holdsRoot(actor, 'control')) {
    throw new Refusal('forbidden', 'An asset without a linked object needs the right "control" on the root');
  }
  const targets = [];
  for (const objectId of new Set(objectIds)) {
    const { id, name } = await findObject(db, actor, objectId ?? ROOT_ID);
    targets.push({ id, name });
  }
  return { effect: 'write', reason, targets };
}

async function findLinked({ db, actor }: Context, assetId: number): Promise<Asset> {
  const asset = await findAsset(db, actor, assetId);
  if (asset.objectId === null) throw new Refusal('conflict', `${asset.name} is not linked to an object`);
  return asset;
}

/** The approver reads the values as they will be stored. */
function spelledOut(values: Values): string {
  const each = [...values].map(([name, value]) =>
    value === null ? `, deleting ${name}` : `, setting ${name} to ${JSON.stringify(value)}`,
  );
  return each.join('');
}

export const editingFunctions = [
  defineFunction({
    name: 'create-asset',
    description: 'Add an asset.',
    route: { method: 'POST', path: '/v1/assets', status: 201 },
    right: 'signed-in',
    effect: {
      async assess(context, input) {
        const { object, given } = await checkNewAsset(context, input);
        return changeTo(context, [object?.id ?? null], `Adds the asset "${input.name}"${spelledOut(given)}`);
      },
    },
    input: newAsset,
    output: assetDetails,
    handler: async (context, input) => getAsset(context.db, context.actor, await createAsset(context, input)),
  }),
  defineFunction({
    name: 'update-asset',
    description: 'Rename an asset, or set and delete its properties. What is left out is kept.',
    route: { method: 'PATCH', path: '/v1/assets/:id' },
    right: 'signed-in',
    effect: {
      async assess(context, { id, name, properties = {} }) {
        const asset = await findAsset(context.db, context.actor, id);
        const values = await checkProperties(context, properties, id);
        const renaming = name ? `, naming it "${name}"` : '';
        return changeTo(
          context,
          [asset.objectId],
          `Changes the asset "${asset.name}"${renaming}${spelledOut(values)}`,
        );
      },
    },
    input: byId.extend(assetEdits.shape),
    output: assetDetails,
    async handler(context, { id, ...edits }) {
      await editAsset(context, id, edits);
      return getAsset(context.db, context.actor, id);
    },
  }),
  defineFunction({
    name: 'link-asset',
    description: 'Link an asset to an object, or move it to another. A node fills in its empty properties.',
    route: { method: 'PUT', path: '/v1/assets/:id/link' },
    right: 'signed-in',
    effect: {
      async assess(context, { id, object: ref }) {
        const asset = await findAsset(context.db, context.actor, id);
        const object = await findLinkable(context, ref, id);
        return changeTo(
          context,
          [asset.objectId, object.id],
          `Links the asset "${asset.name}" to ${object.name}`,
        );
      },
    },
    input: byId.extend(byObject.shape),
    output: assetDetails,
    async handler(context, { id, object }) {
      await linkAsset(context, id, object);
      return getAsset(context.db, context.actor, id);
    },
  }),
  defineFunction({
    name: 'unlink-asset',
    description: 'Take an asset off its object. It keeps its properties.',
    route: { method: 'DELETE', path: '/v1/assets/:id/link' },
    right: 'signed-in',
    effect: {
      async assess(context, { id }) {
        const asset = await findLinked(context, id);
        return changeTo(context, [asset.objectId], `Unlinks the asset "${asset.name}" from ${asset.object}`);
      },
    },
    input: byId,
    output: z.object({ unlinked: z.int() }),
    async handler(context, { id }) {
      await unlinkAsset(context, id);
      return { unlinked: id };
    },
  }),
  defineFunction({
    name: 'autofill-asset',
    description: "Fill an asset's empty properties from what its node reports now.",
    route: { method: 'POST', path: '/v1/assets/:id/autofill' },
    right: 'signed-in',
    effect: {
      async assess(context, { id, overwrite }) {
        const asset = await findLinked(context, id);
        const values = await valuesFromNode(context.db, context.actor, asset, overwrite);
        const reason = `Fills the asset "${asset.name}" from ${asset.object}${spelledOut(values)}`;
        return changeTo(context, [asset.objectId], reason);
      },
    },
    input: byId.extend({ overwrite: z.boolean().default(false).describe('Also replace values that differ') }),
    output: assetDetails,
    async handler(context, { id, overwrite }) {
      await autofillAsset(context, id, overwrite);
      return getAsset(context.db, context.actor, id);
    },
  }),
  defineFunction({
    name: 'delete-asset',
    description: 'Delete an asset. Its change log stays.',
    route: { method: 'DELETE', path: '/v1/assets/:id' },
    right: 'signed-in',
    effect: {
      async assess(context, { id }) {
        const asset = await findAsset(context.db, context.actor, id);
        return changeTo(context, [asset.objectId], `Deletes the asset "${asset.name}"`);
      },
    },
    input: byId,
    output: z.object({ deleted: z.int() }),
    async handler(context, { id }) {
      await deleteAsset(context, id);
      return { deleted: id };
    },
  }),
];
