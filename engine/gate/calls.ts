import type { RightsLimit } from '../../core/access/actor';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { sendToWorkflows, type WorkflowMessage } from '../../core/store/outbox';
import { type Sql, sql } from '../../core/store/sql';
import type { Effect, RunKind } from './operation';
import type { Permission } from './permission-levels';

export const CALL_STATUSES = [
  'open',
  'done',
  'failed', // It ran and reported failure.
  'error', // It could not run: bad arguments, no right, an unreachable node.
  'blocked',
  'rejected',
  'expired',
  'skipped',
  'proposed',
  'simulated',
  'scheduled', // It was approved, and goes on outside its run.
  'unknown', // It was sent, and its result was lost.
] as const;
export type CallStatus = (typeof CALL_STATUSES)[number];

/** An expression on `calls`: its status for people. An unknown outcome gives way to what the ledger learnt later. */
export const SETTLED_STATUS = sql`case when calls.status = 'unknown' then (
  select case when count(*) = 0 or bool_or(state in ('sent', 'unknown')) then 'unknown'
    when bool_and(state = 'done') and count(*) >= cardinality(calls.object_ids) then 'done' else 'failed' end
  from ledger where call_id = calls.id) else calls.status end`;

/** How a call ended, and what the model is told. */
export interface CallOutcome {
  status: Exclude<CallStatus, 'open'>;
  text: string;
  /** What the model sees of a long text, in place of its two ends. */
  preview?: string;
  durationMs?: number;
}

export function isSuccessful(status: CallStatus): boolean {
  return ['done', 'proposed', 'simulated', 'scheduled'].includes(status);
}

/** A call that a model asked for, with the settings of its run. */
export interface Call {
  id: number;
  runId: number;
  position: number;
  name: string;
  arguments: Record<string, unknown>;
  status: CallStatus;
  effect: Effect | null;
  /** How much longer the call sleeps, if its handler asked to wait. */
  sleepMs: number | null;
  /** The ledger has an entry for this call, so it may have reached its target. */
  sent: boolean;
  hasApproval: boolean;
  /** The approval of the playbook that makes the call. Such a call never gets an approval of its own. */
  standingApprovalId: number | null;
  /** The write runs as a detached job on a node, and its result has not been collected yet. */
  hasJob: boolean;
  userId: number;
  narrowedTo: RightsLimit;
  kind: RunKind;
  subjectId: number;
  /** The API token that started the run. */
  tokenId: number | null;
  /** Why the run is on hold, if it is. */
  heldBecause: string | null;
  permission: Permission;
  /** Why the injection guard distrusts text that the run has read. */
  suspect: string | null;
  patienceSeconds: number | null;
  callSeconds: number | null;
  onWrite: 'wait' | 'propose' | 'refuse';
  dryRun: boolean;
  replayOf: number[];
}

function selectCalls(db: Db, condition: Sql): Promise<Call[]> {
  return db.prepared.all<Call>`
    select calls.id, run_id, position, name, arguments, status, effect, user_id, narrowed_to, on_write, dry_run, replay_of,
      standing_approval_id, kind, permission, runs.suspect, limits->'patienceSeconds' as patience_seconds, limits->'callSeconds' as call_seconds,
      subject_id, token_id, (select reason from holds where holds.run_id = root_id and not released) as held_because,
      ceil(extract(epoch from sleeps_until - clock_timestamp()) * 1000)::bigint as sleep_ms,
      exists (select from approvals where call_id = calls.id) as has_approval,
      exists (select from ledger where call_id = calls.id) as sent,
      exists (select from ledger where call_id = calls.id and phase = 'send' and job is not null) as has_job
    from calls join runs on runs.id = run_id where ${condition} order by calls.id`;
}

export async function loadCall(db: Db, callId: number): Promise<Call | undefined> {
  return (await selectCalls(db, sql`calls.id = ${callId}`))[0];
}

/** The calls of the run's latest reply that has calls. Earlier calls are never open. */
export function latestCalls(db: Db, runId: number): Promise<Call[]> {
  return selectCalls(
    db,
    sql`run_id = ${runId} and position = (select max(position) from calls where run_id = ${runId})`,
  );
}

/** Claiming and settling both take this lock, so a settled call can never be sent. */
export async function lockIfOpen(tx: Db, callId: number): Promise<boolean> {
  return (
    (await tx.prepared.run`select from calls where id = ${callId} and status = 'open' for no key update`) ===
    1
  );
}

/** Notifies the subscribers of a run, and of its ancestors, that the run has changed. */
export async function publishRun(db: Db, runId: number): Promise<void> {
  const runIds = await db.prepared
    .column<number>`select unnest(ancestors || id) from runs where id = ${runId}`;
  for (const id of runIds) await publish(db, `run:${id}`);
}

/** Runs the handler of a sleeping call again, now that what it waited for has happened. */
export async function resumeCall(
  db: Db,
  callId: number,
  message: WorkflowMessage = { name: 'wake' },
): Promise<void> {
  const runIds = await db.column<number>`
    update calls set sleeps_until = null where id = ${callId} and status = 'open' returning run_id`;
  await sendToWorkflows(db, 'run', runIds, message);
}
