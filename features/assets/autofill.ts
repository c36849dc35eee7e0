import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { findObject } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { loadNodeFacts } from '../inventory';
import { listAttributes } from './attributes';
import { propertyOf, type Values, whyTaken } from './properties';
import { assetValue, readValue } from './values';
import { type Asset, assetRow, findAsset } from './views';

const difference = z.object({
  attribute: z.string(),
  onNode: assetValue,
  problem: z.string().optional().describe("Why the node's value cannot be taken"),
});
type Difference = z.output<typeof difference>;

export const assetDetails = assetRow.extend({
  differences: z
    .array(difference)
    .describe('Values that the linked node reports and the asset does not have'),
});
export type AssetDetails = z.output<typeof assetDetails>;

/** An asset has no id while it is being created. */
type Draft = Pick<Asset, 'objectId' | 'properties'> & { id?: number };

export async function getAsset(db: Db, actor: Actor, assetId: number): Promise<AssetDetails> {
  const asset = await findAsset(db, actor, assetId);
  return { ...asset, differences: await differencesOf(db, actor, asset) };
}

async function differencesOf(db: Db, actor: Actor, asset: Draft): Promise<Difference[]> {
  if (asset.objectId === null) return [];
  const { address } = await findObject(db, actor, asset.objectId);
  const facts = { ...(await loadNodeFacts(db, asset.objectId)), address };
  const differences: Difference[] = [];
  for (const attribute of await listAttributes(db)) {
    const fact = attribute.autofill && facts[attribute.autofill]?.trim();
    if (!fact) continue;
    const { value: onNode = fact, problem } = readValue(attribute, fact);
    const own = propertyOf(asset, attribute.name);
    if (own !== null && String(own).toLowerCase() === String(onNode).toLowerCase()) continue;
    differences.push({
      attribute: attribute.name,
      onNode,
      problem: problem ?? (await whyTaken(db, actor, attribute, onNode, asset.id)),
    });
  }
  return differences;
}

/**
 * Returns the values that the linked node can fill in. An existing value is replaced only on request: a different
 * serial number may mean that the hardware was swapped, and that the asset describes the old hardware.
 */
export async function valuesFromNode(db: Db, actor: Actor, asset: Draft, overwrite = false): Promise<Values> {
  const usable = (await differencesOf(db, actor, asset)).filter(
    ({ attribute, problem }) => !problem && (overwrite || propertyOf(asset, attribute) === null),
  );
  return new Map(usable.map(({ attribute, onNode }) => [attribute, onNode]));
}
