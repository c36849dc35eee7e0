import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import type { ModelChoice, ModelFailure, Models } from '../providers/types';
import { ADMISSION, queueForProvider } from './admission';
import { failedEnding, type RunEnding } from './next-step';
import { announceOutage, announceRecovery } from './outage-messages';
import type { Run } from './runs';

const MIN_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;

/** A shorter outage is announced only if it makes a run fail. */
const ANNOUNCE_AFTER_MS = 30_000;

/** After an outage, waiting runs resume this far apart, and all of them within a minute. */
const RESUME_GAP_MS = 250;
const RESUME_WITHIN_MS = 60_000;

/**
 * A waiting run is woken for its turn. This timer covers a missed wake-up, or a model slot that gets another
 * provider.
 */
const RECHECK_MS = 300_000;

export interface Outage {
  provider: string;
  reason: string;
  since: Date;
  retryAt: Date;
  onlyRunId: number | null;
  probeRunId: number | null;
  toldIds: number[] | null;
}

/**
 * The key under which outages are tracked. It includes an explicitly named model, which can fail on its own.
 */
export function providerFor(models: Models, choice: ModelChoice): string {
  const name = models.providerOf(choice) ?? choice.provider ?? 'none';
  return choice.model ? `${name} (${choice.model})` : name;
}

/**
 * Takes the admission lock only if there is an outage. The lock is needed to queue a run or to end the
 * outage.
 */
async function lockOutage(tx: Db, provider: string): Promise<Outage | undefined> {
  const load = (): Promise<Outage | undefined> =>
    tx.prepared.first<Outage>`select * from provider_outages where provider = ${provider}`;
  if (!(await load())) return undefined;
  await tx.serialize(ADMISSION);
  return load();
}

/**
 * Queues a run and frees its slot if it may not call its provider yet. Returns how long to sleep, or the
 * run's ending if it has waited too long. During an outage, background runs take turns to retry the provider.
 */
export async function waitForProvider(
  tx: Db,
  run: Run,
  provider: string,
): Promise<{ waitMs: number } | RunEnding | undefined> {
  const outage = await lockOutage(tx, provider);
  let retryAt = run.retryAt?.getTime() ?? 0;
  if (outage && outage.onlyRunId === null && run.kind !== 'chat') {
    const hasTurn = await claimRetryTurn(tx, provider, run);
    retryAt = hasTurn ? Math.max(retryAt, outage.retryAt.getTime()) : Infinity;
  }
  const now = Date.now();
  if (retryAt <= now) return undefined;

  const giveUpAt = (run.outageSince?.getTime() ?? now) + run.limits.outageSeconds * 1000;
  if (outage && giveUpAt <= now) return failedEnding('provider-outage', outage.reason);
  await queueForProvider(tx, run, provider, outage?.reason ?? run.outage);
  return { waitMs: Math.min(retryAt, outage ? giveUpAt : Infinity, now + RECHECK_MS) - now };
}

/** A run that has not tried yet may take the turn from a run that is only waiting to retry. */
async function claimRetryTurn(tx: Db, provider: string, { id, retryAt }: Run): Promise<boolean> {
  const taken = await tx.run`
    update provider_outages set probe_run_id = ${id} where provider = ${provider} and not exists (
      select from runs where id = probe_run_id and id <> ${id} and state in ('queued', 'running')
        and not (${retryAt === null} and retry_at is not null and waits_for is not null))`;
  return taken === 1;
}

/** If the run has the turn, it goes to the waiting run that has gone longest without a try. */
export async function passRetryTurn(tx: Db, runId: number): Promise<void> {
  const nextIds = await tx.prepared.column<number | null>`
    update provider_outages set probe_run_id = (
      select id from runs where waits_for = provider and state = 'queued' and id <> ${runId}
      order by retry_at nulls first, id limit 1)
    where probe_run_id = ${runId} returning probe_run_id`;
  await wake(tx, 'run', ...nextIds.filter((id) => id !== null));
}

/** Each delay is half of the time that has passed, unless the provider asks for a longer one. */
function nextTry(since: Date, { retryAfterMs = 0 }: ModelFailure): Date {
  const backOff = Math.min(Math.max((Date.now() - since.getTime()) / 2, MIN_DELAY_MS), MAX_DELAY_MS);
  return new Date(Date.now() + Math.max(backOff, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS)));
}

/**
 * Records that a run found its provider down. The caller holds the run's lock. `givesUp` means no more
 * retries.
 */
export async function recordOutage(
  tx: Db,
  models: Models,
  run: Run,
  { failure, reason, givesUp }: { failure: ModelFailure; reason: string; givesUp: boolean },
): Promise<void> {
  const provider = providerFor(models, run.model);
  const now = new Date();
  await tx.serialize(ADMISSION);
  // Forget old, short outages that were never retried, so that they do not count as the start of this outage.
  await tx.run`delete from provider_outages where told_ids is null and retry_at < now() - interval '1 hour'`;
  const before = await lockOutage(tx, provider);
  const outage = await tx.one<Outage>`
    insert into provider_outages as old (provider, reason, since, retry_at, only_run_id)
    values (${provider}, ${reason}, ${now}, ${nextTry(before?.since ?? now, failure)}, ${run.id})
    on conflict (provider) do update set reason = excluded.reason, retry_at = greatest(old.retry_at, excluded.retry_at),
      only_run_id = case when old.only_run_id is not null and not exists (
        select from runs where id = old.only_run_id and id <> ${run.id} and ended_at is null) then excluded.only_run_id end
    returning *`;
  const since = run.outageSince ?? now;
  await tx.run`
    update runs set outage = ${reason}, outage_since = ${since}, retry_at = ${nextTry(since, failure)} where id = ${run.id}`;
  await passRetryTurn(tx, run.id);

  const matters =
    givesUp ||
    failure.kind === 'refused' ||
    outage.retryAt.getTime() - outage.since.getTime() >= ANNOUNCE_AFTER_MS;
  // The provider has answered other runs since this run began to fail, so its request is the likely cause.
  const failsAlone = outage.onlyRunId !== null && since < outage.since;
  if (matters && !failsAlone && !outage.toldIds) await announceOutage(tx, models, outage, run);
}

/** Records that a provider has answered, and lets the runs that wait for it go on, one after another. */
export async function recordRecovery(tx: Db, provider: string): Promise<void> {
  const outage = await lockOutage(tx, provider);
  if (!outage) return;
  await tx.run`delete from provider_outages where provider = ${provider}`;
  const waiting = await tx.column<number>`
    select id from runs where waits_for = ${provider} and state = 'queued' order by queued_at, id`;
  const gapSeconds = Math.min(RESUME_GAP_MS, RESUME_WITHIN_MS / waiting.length) / 1000;
  await tx.run`
    update runs set outage = null,
      retry_at = greatest(retry_at, now() + make_interval(secs => array_position(${waiting}::integer[], id) * ${gapSeconds}::float))
    where id in (select id from runs where id = any(${waiting}) for no key update skip locked)`;
  await wake(tx, 'run', ...waiting);
  if (outage.toldIds) await announceRecovery(tx, provider, outage.toldIds);
}

/**
 * Lets the waiting runs try again at once, because the providers have changed. The outage of a provider that no
 * longer exists is forgotten, since no answer could end it.
 */
export async function retryProvidersNow(tx: Db, providers: string[]): Promise<void> {
  await tx.serialize(ADMISSION);
  const failing = await tx.column<string>`update provider_outages set retry_at = now() returning provider`;
  await tx.run`delete from provider_outages where split_part(provider, ' (', 1) <> all(${providers})`;
  const waiting =
    await tx.column<number>`select id from runs where waits_for = any(${failing}) and state = 'queued'`;
  await tx.run`
    update runs set retry_at = least(retry_at, now())
    where id in (select id from runs where id = any(${waiting}) for no key update skip locked)`;
  await wake(tx, 'run', ...waiting);
}
