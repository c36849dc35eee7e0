import { adminExists } from '../../core/access/principals';
import { pluralize } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { closeLedger } from '../../engine/gate/ledger';
import { voidApprovals } from '../../engine/revocation/approvals';
import { HOLDS } from '../../engine/revocation/holds';
import { type CarriedOver, carryOverRevocations } from './carry-over';
import { stopChanges } from './changes';

const VOIDED = 'Voided by a restore: the call may have been made since the backup';
const CHANGE_STOPPED = 'Nocturne was restored from a backup that was taken while this change was under way.';

export interface Quarantined extends CarriedOver {
  approvalsVoided: number;
  outcomesUnknown: number;
  held: number;
  /** False if the revocations that were carried over left no admin who can log in. */
  hasAdmin: boolean;
}

/**
 * Holds all work that is unfinished in a restored backup, because it may have been done since. Every process calls this
 * at startup, in case the restore was killed just after its commit. If there was no restore, it does nothing.
 */
export function quarantineRestored(db: Db): Promise<Quarantined | undefined> {
  return db.transaction(async (tx) => {
    const restore = await tx.first<{ id: number; takenAt: Date }>`
      with pending as (update restores set quarantined = true where not quarantined returning id, backup_taken_at)
      select id, backup_taken_at as taken_at from pending order by id desc`;
    if (!restore) return undefined;
    const { takenAt } = restore;

    await forgetOldServers(tx);
    await endPermissions(tx);
    await skipIds(tx, takenAt);
    await stopChanges(tx, CHANGE_STOPPED);
    const approvalsVoided = await voidApprovals(tx, sql`true`, VOIDED);
    const outcomesUnknown = await giveUpSentWrites(tx);
    await holdWork(tx);
    const outcome = {
      approvalsVoided,
      outcomesUnknown,
      ...(await carryOverRevocations(tx, restore.id, takenAt)),
      held: await tx.run`${HOLDS}`,
      hasAdmin: await adminExists(tx),
    };
    await notifyUsers(tx, takenAt, outcome);
    return outcome;
  });
}

async function forgetOldServers(tx: Db): Promise<void> {
  // With no namespace on record, the first worker starts a workflow for every unfinished row.
  await tx.run`delete from installation where name in ('temporal-namespace', 'worker-seen')`;
  await tx.run`delete from drafts`;
  // Transaction ids from another server may be in this server's future, where cursors would treat them as uncommitted.
  await tx.run`update events set xid = '2' where xid >= pg_snapshot_xmin(pg_current_snapshot())`;
}

/** These permissions may have been revoked since the backup. */
async function endPermissions(tx: Db): Promise<void> {
  await tx.run`delete from configuration_modes`;
  await tx.run`delete from overrides`;
  await tx.run`delete from slack_codes`;
  // An identity provider treats a refresh token that is used twice as stolen.
  await tx.run`update identities set refresh_token = null`;
  await tx.run`delete from tokens where kind = 'session'`;
  await tx.run`update runs set permission = 'auto' where permission = 'go-nuts' and ended_at is null`;
}

/**
 * Skips ahead in the id sequences. A Slack button or an MCP client may still hold an id from after the backup, and that
 * id must not be reused. Skipping by the backup's age also keeps two restores of one backup apart.
 */
async function skipIds(tx: Db, takenAt: Date): Promise<void> {
  await tx.run`
    select setval(ids, nextval(ids) + 10000 + greatest(extract(epoch from now() - ${takenAt}), 0)::bigint)
    from unnest('{approvals,calls}'::text[]) as named, pg_get_serial_sequence(named, 'id') as ids`;
}

async function giveUpSentWrites(tx: Db): Promise<number> {
  const callIds = await tx.column<number>`select call_id from ledger where state = 'sent'`;
  for (const callId of new Set(callIds)) await closeLedger(tx, callId);
  return callIds.length;
}

const HELD_BY_RESTORE = sql`restored = true, reason = case when not holds.released then holds.reason end`;

async function holdWork(tx: Db): Promise<void> {
  await tx.run`update runs set state = 'waiting' where ended_at is null`;
  await tx.run`
    insert into holds (run_id) select id from runs where ended_at is null and parent_id is null order by id
    on conflict (run_id) do update set released = false, ${HELD_BY_RESTORE}`;
  // A task whose run has ended, but which has not yet recorded that, may since have started its next iteration.
  await tx.run`
    insert into holds (task_id, iteration)
    select tasks.id, tasks.iteration + 1 from tasks left join runs on runs.id = current_run_id
    where case when runs.id is null then run_requested or (due_at <= now() and not paused) else ended_at is not null end
    order by tasks.id
    on conflict (task_id) do update set released = false, iteration = excluded.iteration, ${HELD_BY_RESTORE}`;
}

async function notifyUsers(
  tx: Db,
  takenAt: Date,
  { approvalsVoided, outcomesUnknown, held, carriedOver, tokensSuspended }: Quarantined,
): Promise<void> {
  const owners = await tx.column<number>`select distinct owner_id from (${HOLDS}) holds`;
  await postMessage(tx, {
    type: 'alert',
    title: `Restored from a backup: ${pluralize(held, 'run or task', 'runs and tasks')} held`,
    body: [
      `Nocturne was put back to ${takenAt.toISOString()}. It has no record of what was done after that.`,
      'Work that was unfinished or due may have been done since. Check the nodes, then release or cancel it.',
      `Approvals voided: ${approvalsVoided}. Changes whose outcome is now unknown: ${outcomesUnknown}.`,
      `Revocations carried over: ${carriedOver?.length ?? 0}. API tokens suspended until an admin confirms them: ${tokensSuspended}.`,
    ].join('\n\n'),
    to: { principalIds: owners, right: 'administer' },
    link: '/holds',
  });
}
