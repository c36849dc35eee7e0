import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { id, timestamp, unlisted } from '../../core/common/schemas';
import { holdsRoot } from '../../core/estate/objects';
import { prune } from '../../core/estate/retention';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { inPeriod, period } from '../../core/store/period';
import { days } from '../../core/store/setting-ranges';
import { defineSetting } from '../../core/store/settings';
import { allOf, json, sql } from '../../core/store/sql';
import { assetValue } from './values';
import { assetVisible } from './views';

const retention = defineSetting({
  name: 'Assets.ChangeLogRetentionDays',
  description: "Days for which the assets' change log is kept. 0 keeps it for ever.",
  schema: days(0),
  default: 3650,
});

export const assetChange = z.object({
  id: z.int(),
  time: timestamp,
  assetId: id,
  asset: z.string(),
  operation: z.enum(['create', 'rename', 'set', 'autofill', 'clear', 'link', 'unlink', 'delete']),
  attribute: z.string().nullable(),
  oldValue: assetValue.nullable(),
  newValue: assetValue.nullable(),
  user: z.string().nullable().describe('Null when the linked object was deleted'),
  runId: id.nullable().describe("The run that made the change in the user's name"),
});
type AssetChange = z.output<typeof assetChange>;
export type NewAssetChange = Pick<AssetChange, 'operation'> &
  Partial<Pick<AssetChange, 'attribute' | 'oldValue' | 'newValue'>>;

export const assetChangeFilter = pageRequest.extend({
  assetId: id.optional(),
  attribute: z.string().max(63).optional(),
  from: unlisted(z.iso.datetime({ offset: true }).optional()),
  to: unlisted(z.iso.datetime({ offset: true }).optional()),
  ...period,
});

/** The user who changes an asset, and the transaction to do it in. */
export interface AssetEditor {
  db: Db;
  actor: Actor;
  call?: { runId: number };
  redact(text: string): Promise<string>;
}

/** The entries record the name and the link that the asset has at this moment. */
export async function logChanges(
  { db, actor, call }: AssetEditor,
  assetId: number,
  changes: NewAssetChange[],
): Promise<void> {
  await db.run`
    insert into asset_changes (asset_id, asset_name, object_id, operation, attribute, old_value, new_value, user_name, run_id)
    select id, name, object_id, change.*, ${actor.name}, ${call?.runId}
    from assets, jsonb_to_recordset(${json(changes)})
      as change(operation text, attribute text, "oldValue" jsonb, "newValue" jsonb)
    where id = ${assetId}`;
}

export async function listAssetChanges(
  db: Db,
  actor: Actor,
  filter: z.output<typeof assetChangeFilter>,
): Promise<Page<AssetChange>> {
  const rows = await db.all<AssetChange>`
    select log.id, time, asset_id, asset_name as asset, operation, attribute, old_value, new_value,
      user_name as "user", run_id
    from asset_changes log
    left join assets on assets.id = asset_id left join objects on objects.id = assets.object_id
    where ${allOf(
      assetVisible(actor),
      !holdsRoot(actor, 'read') && sql`log.object_id is null or ${objectAllows(actor, sql`log.object_id`)}`,
      filter.assetId && sql`asset_id = ${filter.assetId}`,
      filter.attribute && sql`attribute = lower(${filter.attribute})`,
      inPeriod(filter, sql`time`),
      filter.from && sql`time >= ${filter.from}`,
      filter.to && sql`time < ${filter.to}`,
    )} ${newestFirst(sql`log.id`, filter)}`;
  return toPage(rows, filter);
}

export async function pruneAssetChanges(db: Db): Promise<void> {
  await prune(db, sql`asset_changes`, retention, (cutoff) => sql`time < ${cutoff}`);
}
