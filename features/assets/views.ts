import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { asMac } from '../../core/common/network-names';
import { id } from '../../core/common/schemas';
import { findObject, holdsRoot, inSubtree, objectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, json, type Sql, sql } from '../../core/store/sql';
import { attributeNamed, listAttributes } from './attributes';
import { readDates, readIp } from './spellings';
import { assetValue, requireValue } from './values';

export const assetRow = z.object({
  id,
  name: z.string(),
  objectId: id.nullable(),
  object: z.string().nullable().describe('The name of the object that it is linked to'),
  properties: z.record(z.string(), assetValue),
});
export type Asset = z.output<typeof assetRow>;

const term = z.string().trim().min(1).max(255);

export const assetFilter = pageRequest.extend({
  search: term.optional().describe("Part of a name, of any value or of the linked object's name"),
  object: objectRef.optional().describe('Linked to this object or to one below it'),
  linked: z.boolean().optional(),
  attribute: term.optional().describe('The attribute that equals, min, max and missing are about'),
  equals: term.optional(),
  min: term.optional().describe('The least number or the first date'),
  max: term.optional().describe('The greatest number or the last date'),
  missing: z.boolean().optional().describe('True for the assets that lack it'),
});
type Filter = z.output<typeof assetFilter>;

/** A condition on the `objects` row that an asset is left-joined to. An unlinked asset uses the rights on the root. */
export function assetVisible(actor: Actor): Sql {
  return holdsRoot(actor, 'read') ? sql`true` : sql`coalesce(${pathAllows(actor, sql`objects.path`)}, false)`;
}

export function selectAssets(db: Db, actor: Actor, condition: Sql): Promise<Asset[]> {
  return db.all<Asset>`
    select assets.id, assets.name, object_id, objects.name as object,
      (select coalesce(jsonb_object_agg(attribute, value), '{}') from asset_values where asset_id = assets.id) as properties
    from assets left join objects on objects.id = object_id
    where ${assetVisible(actor)} and ${condition}`;
}

export async function findAsset(db: Db, actor: Actor, assetId: number): Promise<Asset> {
  const [asset] = await selectAssets(db, actor, sql`assets.id = ${assetId}`);
  return requireFound(asset, `Asset ${assetId}`);
}

export async function listAssets(db: Db, actor: Actor, filter: Filter): Promise<Page<Asset>> {
  const { search, object, linked } = filter;
  const condition = allOf(
    search && mentions(search),
    object !== undefined && inSubtree((await findObject(db, actor, object)).id),
    linked !== undefined && sql`(object_id is not null) = ${linked}`,
    await attributeCondition(db, filter),
  );
  const rows = await selectAssets(db, actor, sql`${condition} ${oldestFirst(sql`assets.id`, filter)}`);
  return toPage(rows, filter);
}

/** Matches an address or a date in any notation, and any four or more digits of a MAC address. */
function mentions(search: string): Sql {
  const spellings = [asMac(search), readIp(search), ...readDates(search)].filter(Boolean);
  const digits = search.replace(/[:.\- ]/g, '').toLowerCase();
  const mayBeMac = /^[\da-f]{4,12}$/.test(digits) && !readIp(search);
  const partOfMac = sql`attribute in (select name from asset_attributes where type = 'mac')
    and strpos(replace(folded, ':', ''), ${digits}) > 0`;
  return sql`strpos(lower(assets.name), lower(${search})) > 0 or strpos(lower(objects.name), lower(${search})) > 0
    or assets.id in (select asset_id from asset_values
      where strpos(folded, lower(${search})) > 0 or folded = any(${spellings}::text[])
        or (${mayBeMac ? partOfMac : sql`false`}))`;
}

async function attributeCondition(db: Db, filter: Filter): Promise<Sql | undefined> {
  const { equals, min, max, missing } = filter;
  const compares = Boolean(equals || min || max);
  if (!filter.attribute) {
    if (!compares && missing === undefined) return undefined;
    throw new Refusal('invalid', 'attribute: equals, min, max and missing need an attribute');
  }
  if (missing && compares) throw new Refusal('invalid', 'missing: a missing value cannot be compared');
  const attribute = attributeNamed(await listAttributes(db), filter.attribute);
  if ((min || max) && !['integer', 'number', 'date'].includes(attribute.type)) {
    throw new Refusal('invalid', `attribute: min and max need a number or a date, not ${attribute.name}`);
  }
  // A bound may lie outside the range of what can be stored.
  const unbounded = { ...attribute, min: null, max: null };
  const has = sql`exists (select from asset_values where asset_id = assets.id and ${allOf(
    sql`attribute = ${attribute.name}`,
    equals && sql`folded = ${folded(requireValue(unbounded, equals))}`,
    min && sql`value >= ${json(requireValue(unbounded, min))}::jsonb`,
    max && sql`value <= ${json(requireValue(unbounded, max))}::jsonb`,
  )})`;
  return missing ? sql`not ${has}` : has;
}

/** Converts a value to the form that the column `folded` holds. */
export function folded(value: unknown): Sql {
  return sql`lower(${json(value)}::jsonb #>> '{}')`;
}
