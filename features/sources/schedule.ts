import { hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { pluralize } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { msUntil, sql } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import type { Plan } from '../../temporal/names';
import type { SyncReport } from './report';
import { findSource, type Source } from './sources';
import { failure, recordSync, syncSource } from './sync';

/** Syncs a source if it is due, and says how long to wait. It ends once the source has no interval. */
export async function syncWhenDue(services: Services, sourceId: number, signal: AbortSignal): Promise<Plan> {
  const { db } = services;
  const due = await db.first<{ waitMs: number | null; ownerId: number | null }>`
    select owner_id,
      ${msUntil(sql`synced_at + make_interval(mins => sync_minutes)`)} as wait_ms
    from sources where id = ${sourceId} and sync_minutes is not null`;
  if (!due) return { kind: 'end' };
  if (due.waitMs !== null && due.waitMs > 0) return { kind: 'wait', waitMs: due.waitMs };

  const source = await findSource(db, sourceId);
  const actor = due.ownerId === null ? undefined : await loadActor(db, due.ownerId);
  let report = failure(
    'Whoever saved this source last is no longer an admin. Save it again to resume its syncs.',
  );
  if (actor && hasRight(actor, 'administer')) {
    report = await syncSource({ ...services, actor, signal }, source, { dryRun: false, adopt: false });
  } else {
    await recordSync(db, source, report);
  }
  await notifyAdmins(db, source, report);
  return { kind: 'wait', waitMs: 0 };
}

/** Notifies only when the outcome gets worse, not at every sync. */
async function notifyAdmins(db: Db, { name, lastSync }: Source, report: SyncReport): Promise<void> {
  const { outcome, problems, confirmation, heldCount } = report;
  const tell = (title: string, body: string): Promise<number> =>
    postMessage(db, { type: 'alert', title, body, to: { right: 'administer' }, link: '/admin/sources' });
  if (outcome !== 'complete' && outcome !== lastSync?.outcome) {
    const verdict = outcome === 'failed' ? 'failed' : 'was partial';
    await tell(`The sync of ${name} ${verdict}`, `Nothing was removed. ${problems[0]}`);
  }
  if (confirmation && confirmation !== lastSync?.confirmation) {
    await tell(
      `The sync of ${name} holds ${pluralize(heldCount, 'change')}`,
      'Preview it to review and confirm them.',
    );
  }
}

/** A large source may take half an hour to read. */
export const SYNCS_DUE = sql`
  select id, synced_at + make_interval(mins => sync_minutes + 30) as due
  from sources where sync_minutes is not null`;
