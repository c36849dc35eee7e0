import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../core/common/errors';
import { inGroups } from '../../core/store/batched';
import type { Db } from '../../core/store/db';
import { recordAudit } from './audit';
import { type Call, loadCall, lockIfOpen } from './calls';
import { restrictionsOn } from './change-policy';
import { idsOf, type ValidatedCall } from './checks';
import { ClaimDenied } from './errors';
import { evaluateCall, type SystemContext } from './evaluate-call';
import { type ClaimedPart, hasRunningJobOfOthers, insertClaim } from './ledger';
import { requireUnlocked } from './node-locks';
import { LedgerWrite } from './open-write';
import type { CallContext, Claim, Context, Destination, SendResult } from './operation';

type Send = CallContext['send'];

const WAIT_FOR_JOB_MS = 1000;

/** A read needs no claim: sending it twice does no harm. */
export function sendRead({ signal, redact }: Context): Send {
  return async (target, work) => {
    const answer = await work(undefined, signal);
    return { ...answer, text: await redact(answer.text, target.platform) };
  };
}

/** Sends a write at most once, and one at a time to a node. */
export function sendWrite(call: Call, intent: ValidatedCall, cancelled: AbortSignal): Send {
  const claim = inGroups((wanted: readonly WantedClaim[]) => claimAll(call, intent, wanted));
  return async (target, work) => {
    await requireUnlocked(intent.context.db, call.id, target);
    const insertEntry = (job?: string): Promise<number> => claim({ target, part: { job } });
    return asOnlyWriter(intent.context, call.id, target, (context) =>
      sendClaimed(context, target, { insertEntry, cancelled }, work),
    );
  };
}

/** Waits until no other call is writing to the target. The signal that `work` gets also aborts if the lease is lost. */
export async function asOnlyWriter<Result>(
  context: SystemContext,
  callId: number,
  target: Destination,
  work: (context: SystemContext) => Promise<Result>,
): Promise<Result> {
  const { db, leases, signal } = context;
  for (;;) {
    const lease = await leases.acquire(`writer ${target.id ?? target.endpoint}`, 1, signal);
    try {
      // A detached job can outlive the process that held the lease, so check the ledger too.
      if (!(await hasRunningJobOfOthers(db, callId, target)))
        return await work({ ...context, signal: AbortSignal.any([signal, lease.lost]) });
    } finally {
      await lease.release();
    }
    await sleep(WAIT_FOR_JOB_MS, undefined, { signal });
  }
}

/**
 * Runs `work`, and stores its result in the ledger entry that its claim creates.
 *
 * Before the claim, the context's signal stops the work. After the claim, only `cancelled` does: a worker
 * that is shutting down, or that Temporal has timed out, still waits for the result.
 */
export async function sendClaimed(
  context: SystemContext,
  target: Destination,
  { insertEntry, cancelled }: { insertEntry(job?: string): Promise<number>; cancelled: AbortSignal },
  work: (claim: Claim, signal: AbortSignal) => Promise<SendResult>,
): Promise<SendResult> {
  const beforeClaim = new AbortController();
  const giveUp = (): void => beforeClaim.abort(context.signal.reason);
  context.signal.addEventListener('abort', giveUp);

  let write: LedgerWrite | undefined;
  const claim: Claim = async (job) => {
    context.signal.throwIfAborted();
    context.signal.removeEventListener('abort', giveUp);
    const claimedAt = Date.now();
    write = new LedgerWrite(context, target, { id: await insertEntry(job), job, claimedAt });
    await write.requireLatest();
    return write;
  };

  try {
    const answer = await work(claim, AbortSignal.any([beforeClaim.signal, cancelled]));
    if (write) return await write.storeResult(answer);
    // `work` returned without a claim, so nothing was sent.
    return { ...answer, text: await context.redact(answer.text, target.platform) };
  } catch (error) {
    throw write ? await write.storeFailure(error) : error;
  } finally {
    context.signal.removeEventListener('abort', giveUp);
  }
}

/** Locks the call and passes it through the gate once more. Throws unless it is exactly what was cleared. */
export async function recheck(
  tx: Db,
  callId: number,
  { context, fingerprint }: ValidatedCall,
): Promise<void> {
  const call = (await lockIfOpen(tx, callId)) && (await loadCall(tx, callId));
  const evaluation = call ? await evaluateCall({ ...context, db: tx }, call) : undefined;
  if (evaluation?.verdict !== 'run' || evaluation.intent.fingerprint !== fingerprint) {
    throw new ClaimDenied('The call was cancelled, or its approval, rights or target changed');
  }
}

/** Returns the ledger entry's id. */
export async function claimFor(
  call: Call,
  intent: ValidatedCall,
  target: Destination,
  part: ClaimedPart,
): Promise<number> {
  const [claimed] = await claimAll(call, intent, [{ target, part }]);
  if (typeof claimed !== 'number') throw claimed;
  return claimed;
}

interface WantedClaim {
  target: Destination;
  part: ClaimedPart;
}

/**
 * Returns each claim's ledger entry id, or the reason that it was denied. The gate looks at all of the call's targets,
 * so claims that are ready together share one pass through it.
 */
function claimAll(
  call: Call,
  intent: ValidatedCall,
  wanted: readonly WantedClaim[],
): Promise<(number | Error)[]> {
  const { context, assessment, fingerprint } = intent;
  return context.db.transaction(async (tx) => {
    await recheck(tx, call.id, intent);
    const claims = await Promise.all(wanted.map((one) => claimOne(tx, call, intent, one)));
    if (claims.every((claimed) => claimed instanceof Error)) return claims;

    // Store these now, because an interrupted call is settled without being assessed again.
    await tx.run`
      update calls set effect = ${assessment.effect}, fingerprint = ${fingerprint}, object_ids = ${idsOf(assessment.targets)}
      where id = ${call.id}`;
    const { override } = await restrictionsOn(tx, assessment.targets);
    const entry = { userId: call.userId, operation: call.name, call, assessment, details: { override } };
    await recordAudit(tx, { ...entry, ran: true, result: 'sent' });
    return claims;
  });
}

async function claimOne(
  tx: Db,
  call: Call,
  { assessment }: ValidatedCall,
  { target, part }: WantedClaim,
): Promise<number | Error> {
  const cleared =
    target.id === undefined
      ? target.endpoint === assessment.outside?.endpoint
      : idsOf(assessment.targets).includes(target.id);
  try {
    await requireUnlocked(tx, call.id, target);
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
  const entryId =
    cleared && (await insertClaim(tx, call.id, target, { command: assessment.command, ...part }));
  return entryId || new ClaimDenied(`The call is not this worker's to send to ${target.name}`);
}
