import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { pluralize } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { inPeriod, period } from '../../core/store/period';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { publishRun } from './calls';
import { requireControl } from './checks';
import type { Destination, SendResult } from './operation';

const state = z.enum(['sent', 'done', 'failed', 'unknown']);

/** The phase of a call that writes to each node once. */
export const ONLY_PHASE = 'send';

export const ledgerEntry = z.object({
  id,
  callId: id,
  runId: id,
  nodeId: id.nullable().describe('Null when it went to a system that is not a node'),
  nodeName: z.string(),
  phase: z
    .string()
    .describe('`send`, or the step of a change: `arm`, `apply`, `confirm`, `rollback`, `save`'),
  command: z.string().nullable(),
  state,
  result: z.string().nullable().describe('While the state is `sent`, the end of the output so far'),
  settler: z.string().nullable().describe('The person who checked and settled an unknown outcome'),
  sentAt: timestamp,
  settledAt: timestamp.nullable(),
});
export type LedgerEntry = z.output<typeof ledgerEntry>;

export const ledgerFilter = pageRequest.extend({ state: state.optional(), nodeId: id.optional(), ...period });

function selectEntries(db: Db, condition: Sql): Promise<LedgerEntry[]> {
  return db.all<LedgerEntry>`
    select ledger.id, call_id, run_id, node_id, node_name, phase, command, state, ledger.result, settler.name as settler,
      sent_at, ledger.settled_at
    from ledger join calls on calls.id = call_id left join principals settler on settler.id = settler_id
    where ${condition}`;
}

async function loadEntry(db: Db, entryId: number): Promise<LedgerEntry> {
  return requireFound((await selectEntries(db, sql`ledger.id = ${entryId}`))[0], 'The ledger entry');
}

/** Writes to external systems are visible to approvers and to the user whose run made them. */
function visibleTo(actor: Actor): Sql {
  const involved = sql`${hasRight(actor, 'approve')} or exists (select from runs where id = run_id and user_id = ${actor.id})`;
  return sql`case when node_id is null then ${involved} else ${objectAllows(actor, sql`node_id`)} end`;
}

export async function listLedger(
  db: Db,
  actor: Actor,
  filter: z.output<typeof ledgerFilter>,
): Promise<Page<LedgerEntry>> {
  const condition = allOf(
    visibleTo(actor),
    filter.state && sql`state = ${filter.state}`,
    inPeriod(filter, sql`sent_at`),
    filter.nodeId && sql`node_id = ${filter.nodeId}`,
  );
  return toPage(await selectEntries(db, sql`${condition} ${newestFirst(sql`ledger.id`, filter)}`), filter);
}

export interface ClaimedPart {
  command?: string;
  /** For a call that writes to a node more than once. */
  phase?: string;
  /** The name of the job's folder on the host. A job keeps running if the connection is lost. */
  job?: string;
}

/** Returns the new entry's id to the one caller that may send. Any other caller gets undefined. */
export async function insertClaim(
  tx: Db,
  callId: number,
  target: Destination,
  { command, phase = ONLY_PHASE, job }: ClaimedPart = {},
): Promise<number | undefined> {
  const [entryId] = await tx.prepared.column<number>`
    insert into ledger (call_id, node_id, node_name, phase, command, job)
    values (${callId}, ${target.id}, ${target.name}, ${phase}, ${command}, ${job})
    on conflict do nothing returning id`;
  return entryId;
}

export async function hasRunningJobOfOthers(db: Db, callId: number, { id }: Destination): Promise<boolean> {
  const entry = await db.prepared.first`
    select from ledger where node_id = ${id} and state = 'sent' and job is not null and call_id <> ${callId}`;
  return entry !== undefined;
}

/** Empty output never replaces stored output, because a job has none just after reconnecting. */
export async function recordOutputSoFar(db: Db, entryId: number, text: string): Promise<void> {
  const [runId] = await db.column<number>`
    update ledger set result = coalesce(nullif(${text}, ''), ledger.result, '') from calls
    where ledger.id = ${entryId} and state = 'sent' and calls.id = call_id returning run_id`;
  if (runId) await publishRun(db, runId);
}

/** Sends one alert about a write that has run for longer than `seconds`. */
export function reportIfLong(db: Db, entryId: number, seconds: number): Promise<void> {
  return db.transaction(async (tx) => {
    const isFirstReport = await tx.run`
      update ledger set reported_at = now()
      where id = ${entryId} and state = 'sent' and reported_at is null and sent_at < now() - make_interval(secs => ${seconds})`;
    if (!isFirstReport) return;
    const entry = await loadEntry(tx, entryId);
    const time = seconds < 120 ? pluralize(seconds, 'second') : pluralize(Math.floor(seconds / 60), 'minute');
    const owner = entry.phase === ONLY_PHASE ? `run ${entry.runId}` : 'the change';
    await notify(tx, entry, 'alert', {
      title: `A write is still running on ${entry.nodeName}`,
      body: `This has run for more than ${time}.\n\n${entry.command}\n\nNocturne waits for it, and other writes there wait too. Ledger entry ${entry.id} has its output so far. To stop it, cancel ${owner}.`,
    });
  });
}

/** Stores the node's answer. If the entry was already marked `unknown`, this corrects it. */
export function recordResult(db: Db, entryId: number, { ok, text }: SendResult): Promise<void> {
  const outcome = ok ? 'done' : 'failed';
  return db.transaction(async (tx) => {
    const before = await tx.first<{ state: string; reportedAt: Date | null }>`
      select state, reported_at from ledger
      where id = ${entryId} and (state, result) is distinct from (${outcome}, ${text}) for update`;
    if (!before) return;
    await tx.defer`
      update ledger set state = ${outcome}, result = ${text}, job = null, settled_at = now() where id = ${entryId}`;
    if (before.state !== 'sent') return reportAmendment(tx, entryId);
    if (!before.reportedAt) return;
    const entry = await loadEntry(tx, entryId);
    const title = `The long write on ${entry.nodeName} has ended: ${outcome}`;
    await notify(tx, entry, 'informational', { title, body: entry.command ?? '' });
  });
}

/**
 * Stores the error and last output of an interrupted send, for the person who checks the node. The job is
 * abandoned.
 */
export async function recordInterruptedSend(
  db: Db,
  entryId: number,
  reason: string,
  lastOutput: string,
): Promise<void> {
  await db.run`
    update ledger set job = null,
      result = concat_ws(E'\nIts last output:\n', ${reason}::text, coalesce(nullif(${lastOutput}, ''), nullif(result, '')))
    where id = ${entryId} and state in ('sent', 'unknown')`;
}

/** Marks the call's entries that have no result as `unknown`, sends alerts, and returns all its entries. */
export async function closeLedger(tx: Db, callId: number): Promise<LedgerEntry[]> {
  const entries = await selectEntries(tx, sql`call_id = ${callId} order by ledger.id for update of ledger`);
  for (const entry of entries.filter((candidate) => candidate.state === 'sent')) {
    entry.state = 'unknown';
    await tx.run`update ledger set state = 'unknown' where id = ${entry.id}`;
    await notify(tx, entry, 'alert', {
      title: `Outcome unknown on ${entry.nodeName}`,
      body: `This was sent, but its result was lost. It will not be sent again.\n\n${entry.command}\n\nCheck ${entry.nodeId === null ? 'there' : 'the node'}, then settle ledger entry ${entry.id}.`,
    });
  }
  return entries;
}

/** Records the real result of an `unknown` entry, as reported by a person who checked the node. */
export async function settleEntry(
  tx: Db,
  actor: Actor,
  entryId: number,
  outcome: 'done' | 'failed',
): Promise<void> {
  const visible = sql`ledger.id = ${entryId} and ${visibleTo(actor)} for update of ledger`;
  const entry = requireFound((await selectEntries(tx, visible))[0], `Ledger entry ${entryId}`);
  if (entry.nodeId !== null) await requireControl(tx, actor, [{ id: entry.nodeId, name: entry.nodeName }]);
  if (entry.state !== 'unknown')
    throw new Refusal('conflict', `Ledger entry ${entryId} is ${entry.state}, not unknown`);

  await tx.run`
    update ledger set state = ${outcome}, settler_id = ${actor.id}, job = null, settled_at = now() where id = ${entryId}`;
  await reportAmendment(tx, entryId);
}

async function reportAmendment(tx: Db, entryId: number): Promise<void> {
  const entry = await loadEntry(tx, entryId);
  await tx.run`update ledger set untold = true where id = ${entryId}`;
  await tx.run`
    update audit set result = ${`unknown, then ${entry.state}`}
    where call_id = ${entry.callId} and not exists (select from ledger where call_id = ${entry.callId} and state = 'unknown')`;
  await notify(tx, entry, 'informational', {
    title: `Outcome on ${entry.nodeName} is now known: ${entry.state}`,
    body: entry.command ?? '',
  });
}

async function notify(
  tx: Db,
  entry: LedgerEntry,
  type: 'alert' | 'informational',
  text: { title: string; body: string },
): Promise<void> {
  const principalIds = await tx.column<number>`select user_id from runs where id = ${entry.runId}`;
  const to = { principalIds, right: 'approve' } as const;
  const objectIds = entry.nodeId === null ? [] : [entry.nodeId];
  await postMessage(tx, { type, ...text, to, objectIds, link: `/runs/${entry.runId}` });
}
