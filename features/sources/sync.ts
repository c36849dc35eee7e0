import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import { lockTree } from '../../core/estate/tree';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { recordAudit } from '../../engine/gate/audit';
import type { Context, NamedObject } from '../../engine/gate/operation';
import { applySnapshot, type Sync } from './apply';
import { SourceClient } from './client';
import { PRODUCTS } from './products';
import { type SyncReport, syncSummary } from './report';
import { refuseTooMany, type Snapshot } from './snapshot';
import type { Source } from './sources';

const MAX_MINUTES = 30;

export const syncOptions = z.object({
  dryRun: z.boolean().default(false).describe('Report what would happen, and change nothing'),
  adopt: z.boolean().default(false).describe('Take over nodes of the same name that no source owns'),
  confirm: z
    .string()
    .max(64)
    .optional()
    .describe('The `confirmation` of the report whose held changes to make'),
});
type SyncOptions = z.output<typeof syncOptions>;

/**
 * Syncs of one source run one at a time, so that an older snapshot never overwrites a newer one. A failure is returned
 * as a report.
 */
export async function syncSource(
  context: Context,
  source: Source,
  options: SyncOptions,
): Promise<SyncReport> {
  const { db, leases, signal } = context;
  if (!PRODUCTS[source.kind].snapshot)
    throw new Refusal('invalid', `A ${source.kind} source has no nodes to sync`);
  return leases.hold(`source ${source.id}`, 1, signal, async (lost) => {
    try {
      const { id: sourceId, containerId } = source;
      if (!containerId)
        throw new Refusal('conflict', 'The container of this source was deleted. Choose another container.');
      const snapshot = await readSnapshot({ ...context, signal: AbortSignal.any([signal, lost]) }, source);
      lost.throwIfAborted();
      const sync = { sourceId, containerId, snapshot, adopt: options.adopt, confirmed: false };
      return await db.transaction((tx) => commit({ ...context, db: tx }, source, sync, options));
    } catch (error) {
      lost.throwIfAborted();
      if (!(error instanceof Refusal)) throw error;
      const report = failure(error.message);
      if (!options.dryRun) await recordSync(db, source, report);
      return report;
    }
  });
}

async function readSnapshot(context: Context, source: Source): Promise<Snapshot> {
  const signal = withDeadline(context.signal, MAX_MINUTES * 60_000);
  try {
    const client = await SourceClient.open({ ...context, signal }, source);
    const snapshot = (await PRODUCTS[source.kind].snapshot?.(client)) as Snapshot;
    refuseTooMany(snapshot.nodes.length);
    return { ...snapshot, nodes: [...new Map(snapshot.nodes.map((node) => [node.id, node])).values()] };
  } catch (error) {
    if (context.signal.aborted || !signal.aborted) throw error;
    throw new Refusal('unavailable', `Reading ${source.name} took longer than ${MAX_MINUTES} minutes`);
  }
}

async function commit(
  context: Context,
  source: Source,
  sync: Sync,
  options: SyncOptions,
): Promise<SyncReport> {
  const { db, actor } = context;
  const exists = await db.first`select from sources where id = ${source.id} for key share`;
  if (!exists) throw new Refusal('not-found', `${source.name} was deleted`);
  // A confirmation covers exactly the changes that the admin saw. Any others stay held.
  const confirmed =
    options.confirm !== undefined && options.confirm === (await dryRunSync(context, sync)).confirmation;
  if (options.dryRun) return dryRunSync(context, { ...sync, confirmed });

  const report = await applySnapshot(context, { ...sync, confirmed });
  await recordSync(db, source, report);
  const { created, updated, archived, restored, changes } = report;
  if (changes.length > 0) {
    const details = { name: source.name, created, updated, archived, restored, confirmed };
    const targets = await db.all<NamedObject>`
      select objects.id, objects.name from unnest(${changes.map(({ node }) => node)}::text[]) as changed
      join objects on class = 'node' and lower(objects.name) = lower(changed)`;
    await recordAudit(db, { userId: actor.id, operation: 'sync-source', targets, result: 'done', details });
  }
  return report;
}

/** Does the whole sync and rolls it back, so that a preview shows exactly what a sync would do. */
async function dryRunSync(context: Context, sync: Sync): Promise<SyncReport> {
  await lockTree(context.db);
  await context.db.run`savepoint rehearsal`;
  const report = await applySnapshot(context, sync);
  await context.db.run`rollback to rehearsal`;
  return report;
}

export function failure(reason: string): SyncReport {
  const counts = {
    listed: 0,
    created: 0,
    updated: 0,
    archived: 0,
    restored: 0,
    linksAdded: 0,
    linksRemoved: 0,
  };
  const nothing = { changes: [], held: [], heldCount: 0, confirmation: null, notes: [] };
  return { outcome: 'failed', problems: [reason], ...counts, ...nothing };
}

export async function recordSync(db: Db, source: Source, report: SyncReport): Promise<void> {
  await db.run`
    update sources set synced_at = now(), last_sync = ${json(syncSummary.parse(report))} where id = ${source.id}`;
}
