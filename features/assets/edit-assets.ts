import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { type EstateObject, findObject, type ObjectRef, objectRef, ROOT_ID } from '../../core/estate/objects';
import { listAttributes, lockAssets } from './attributes';
import { valuesFromNode } from './autofill';
import { type AssetEditor, logChanges } from './change-log';
import { checkProperties, givenProperties, storeProperties, type Values } from './properties';
import { type Asset, findAsset } from './views';

const name = z.string().trim().min(1).max(255);

export const newAsset = z.object({
  name,
  properties: givenProperties.default({}),
  object: objectRef.optional().describe('Link it to this object, which fills in what it knows'),
});
type NewAsset = z.output<typeof newAsset>;

export const assetEdits = z.object({ name: name.optional(), properties: givenProperties.optional() });

/** Finds an object, and refuses unless this asset (or a new one) can be linked to it. */
export async function findLinkable(
  { db, actor }: AssetEditor,
  ref: ObjectRef,
  assetId?: number,
): Promise<EstateObject> {
  const object = await findObject(db, actor, ref, 'control');
  if (object.id === ROOT_ID) throw new Refusal('invalid', 'object: the root cannot have an asset');
  const other = await db.first<Pick<Asset, 'id' | 'name'>>`
    select id, name from assets where object_id = ${object.id} and id is distinct from ${assetId}`;
  if (other) {
    throw new Refusal(
      'conflict',
      `object: ${object.name} has ${other.name} (asset ${other.id}). Unlink that first`,
    );
  }
  return object;
}

export async function checkNewAsset(
  editor: AssetEditor,
  input: NewAsset,
): Promise<{ object?: EstateObject; given: Values; filled: Values }> {
  const { db, actor } = editor;
  const object = input.object === undefined ? undefined : await findLinkable(editor, input.object);
  const given = await checkProperties(editor, input.properties);
  const filled = await valuesFromNode(db, actor, { objectId: object?.id ?? null, properties: {} });
  for (const [attribute, value] of given) if (value !== null) filled.delete(attribute);
  const missing = (await listAttributes(db))
    .filter(({ name, mandatory }) => mandatory && (given.get(name) ?? filled.get(name)) === undefined)
    .map(({ name }) => `${name}: it is mandatory`);
  if (missing.length > 0) throw new Refusal('invalid', missing.join('; '));
  return { object, given, filled };
}

export async function createAsset(editor: AssetEditor, input: NewAsset): Promise<number> {
  await lockAssets(editor.db);
  const { object, given, filled } = await checkNewAsset(editor, input);
  const { id } = await editor.db.one<{ id: number }>`
    insert into assets (name, object_id) values (${input.name}, ${object?.id}) returning id`;
  await logChanges(editor, id, [{ operation: 'create', newValue: input.name }]);
  if (object) await logChanges(editor, id, [{ operation: 'link', newValue: object.name }]);
  await storeProperties(editor, { id, properties: {} }, given, 'set');
  await storeProperties(editor, { id, properties: {} }, filled, 'autofill');
  return id;
}

/** Takes the lock and then loads the asset, because its link, and so its access rights, may have changed meanwhile. */
async function claimAsset({ db, actor }: AssetEditor, assetId: number): Promise<Asset> {
  await lockAssets(db);
  const asset = await findAsset(db, actor, assetId);
  await findObject(db, actor, asset.objectId ?? ROOT_ID, 'control');
  return asset;
}

export async function editAsset(
  editor: AssetEditor,
  assetId: number,
  edits: z.output<typeof assetEdits>,
): Promise<void> {
  const asset = await claimAsset(editor, assetId);
  const values = await checkProperties(editor, edits.properties ?? {}, assetId);
  if (edits.name && edits.name !== asset.name) {
    await editor.db.run`update assets set name = ${edits.name} where id = ${assetId}`;
    await logChanges(editor, assetId, [{ operation: 'rename', oldValue: asset.name, newValue: edits.name }]);
  }
  await storeProperties(editor, asset, values, 'set');
}

export async function linkAsset(editor: AssetEditor, assetId: number, ref: ObjectRef): Promise<void> {
  const asset = await claimAsset(editor, assetId);
  const object = await findLinkable(editor, ref, assetId);
  if (object.id !== asset.objectId) {
    await logUnlink(editor, asset);
    await editor.db.run`update assets set object_id = ${object.id} where id = ${assetId}`;
    await logChanges(editor, assetId, [{ operation: 'link', newValue: object.name }]);
  }
  await autofillAsset(editor, assetId, false);
}

export async function unlinkAsset(editor: AssetEditor, assetId: number): Promise<void> {
  await logUnlink(editor, await claimAsset(editor, assetId));
  await editor.db.run`update assets set object_id = null where id = ${assetId}`;
}

async function logUnlink(editor: AssetEditor, { id, object }: Asset): Promise<void> {
  if (object !== null) await logChanges(editor, id, [{ operation: 'unlink', oldValue: object }]);
}

export async function autofillAsset(editor: AssetEditor, assetId: number, overwrite: boolean): Promise<void> {
  const asset = await claimAsset(editor, assetId);
  const values = await valuesFromNode(editor.db, editor.actor, asset, overwrite);
  await storeProperties(editor, asset, values, 'autofill');
}

/** The change log keeps the asset's last values. */
export async function deleteAsset(editor: AssetEditor, assetId: number): Promise<void> {
  const asset = await claimAsset(editor, assetId);
  const nothing: Values = new Map(Object.keys(asset.properties).map((attribute) => [attribute, null]));
  await storeProperties(editor, asset, nothing, 'set');
  await logChanges(editor, assetId, [{ operation: 'delete', oldValue: asset.name }]);
  await editor.db.run`delete from assets where id = ${assetId}`;
}
