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

/** People are not disturbed for a shorter outage, unless a run fails of it. */
const TELL_AFTER_MS = 30_000;

/** After an outage the waiting runs go on this far apart, and all of them within a minute. */
const RESUME_GAP_MS = 250;
const RESUME_WITHIN_MS = 60_000;

/** A waiting run is woken for its turn. This only matters if that is missed, or its slot gets another provider. */
const LOOK_AGAIN_MS = 300_000;

export interface Outage {
  provider: string;
  reason: string;
  since: Date;
  retryAt: Date;
  onlyRunId: number | null;
  probeRunId: number | null;
  toldIds: number[] | null;
}

/** What fails together. A model that an agent names may be missing while the provider's usual one works. */
export function providerFor(models: Models, choice: ModelChoice): string {
  const name = models.providerOf(choice) ?? choice.provider ?? 'none';
  return choice.model ? `${name} (${choice.model})` : name;
}

/** Most model calls meet no outage, and take no lock. Whoever parks a run or ends an outage holds it. */
async function lockOutage(tx: Db, provider: string): Promise<Outage | undefined> {
  const load = (): Promise<Outage | undefined> =>
    tx.prepared.first<Outage>`select * from provider_outages where provider = ${provider}`;
  if (!(await load())) return undefined;
  await tx.serialize(ADMISSION);
  return load();
}

/**
 * Queues a run, without a place, if it may not call its provider yet. Returns how long it sleeps, or how it ends when
 * it has waited for too long. While a provider is down, the background runs that need it take turns to try it.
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
  return { waitMs: Math.min(retryAt, outage ? giveUpAt : Infinity, now + LOOK_AGAIN_MS) - now };
}

/** A run that has not tried yet takes the turn from one that has, and that is only waiting to try again. */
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

/** Records that a run, whose lock is held, found its provider down. `givesUp` says that it will not try again. */
export async function recordOutage(
  tx: Db,
  models: Models,
  run: Run,
  { failure, reason, givesUp }: { failure: ModelFailure; reason: string; givesUp: boolean },
): Promise<void> {
  const provider = providerFor(models, run.model);
  const now = new Date();
  await tx.serialize(ADMISSION);
  // A short failure that nobody tried again is not the start of this one.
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
    outage.retryAt.getTime() - outage.since.getTime() >= TELL_AFTER_MS;
  // The provider has answered others since this run began to fail, so the fault is likely in its request.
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
