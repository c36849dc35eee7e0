import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import { type Attribute, attributeNamed, listAttributes } from './attributes';
import { type AssetEditor, logChanges, type NewAssetChange } from './change-log';
import { assetValue, requireValue, type Value } from './values';
import { type Asset, folded, selectAssets } from './views';

export const givenProperties = z
  .record(z.string().max(63), assetValue.nullable())
  .describe('Values by attribute name. Null or an empty string deletes one');
export type GivenProperties = z.output<typeof givenProperties>;

/** A null value deletes the property. */
export type Values = Map<string, Value | null>;

export function propertyOf(asset: Pick<Asset, 'properties'>, name: string): Value | null {
  return Object.hasOwn(asset.properties, name) ? (asset.properties[name] ?? null) : null;
}

/** Explains why the value cannot be used, if another asset has it. That asset is named only if the actor can see it. */
export async function whyTaken(
  db: Db,
  actor: Actor,
  attribute: Attribute,
  value: Value,
  assetId?: number,
): Promise<string | undefined> {
  if (!attribute.unique) return undefined;
  const [holderId] = await db.column<number>`
    select asset_id from asset_values
    where attribute || ' ' || folded = ${attribute.name} || ' ' || ${folded(value)}
      and asset_id is distinct from ${assetId}`;
  if (holderId === undefined) return undefined;
  const [holder] = await selectAssets(db, actor, sql`assets.id = ${holderId}`);
  return `it must be unique, and ${holder ? `${holder.name} (asset ${holder.id})` : 'another asset'} has it`;
}

/** Returns the values in the form that is stored. Refuses values that the schema does not allow. */
export async function checkProperties(
  { db, actor, redact }: AssetEditor,
  given: GivenProperties,
  assetId?: number,
): Promise<Values> {
  const schema = await listAttributes(db);
  const values: Values = new Map();
  for (const [key, raw] of Object.entries(given)) {
    const attribute = attributeNamed(schema, key);
    const { name } = attribute;
    if (values.has(name)) throw new Refusal('invalid', `${name}: given twice`);
    const text = String(raw ?? '').trim();
    if (text === '') {
      if (assetId && attribute.mandatory) throw new Refusal('invalid', `${name}: it is mandatory`);
      values.set(name, null);
      continue;
    }
    const value = requireValue(attribute, attribute.type === 'string' ? await redact(text) : text);
    const taken = await whyTaken(db, actor, attribute, value, assetId);
    if (taken) throw new Refusal('conflict', `${name}: ${taken}`);
    values.set(name, value);
  }
  return values;
}

/** Stores and logs the checked values that differ from the asset's current values. */
export async function storeProperties(
  editor: AssetEditor,
  asset: Pick<Asset, 'id' | 'properties'>,
  values: Values,
  operation: 'set' | 'autofill',
): Promise<void> {
  const changes = [...values]
    .map(
      ([attribute, newValue]): NewAssetChange => ({
        operation: newValue === null ? 'clear' : operation,
        attribute,
        oldValue: propertyOf(asset, attribute),
        newValue,
      }),
    )
    .filter(({ oldValue, newValue }) => oldValue !== newValue);
  await editor.db.run`
    with changed as (select * from jsonb_to_recordset(${json(changes)}) as change(attribute text, "newValue" jsonb)),
    cleared as (
      delete from asset_values
      where asset_id = ${asset.id} and attribute in (select attribute from changed where "newValue" is null))
    insert into asset_values (asset_id, attribute, value)
    select ${asset.id}, attribute, "newValue" from changed where "newValue" is not null
    on conflict (asset_id, attribute) do update set value = excluded.value`;
  await logChanges(editor, asset.id, changes);
}
