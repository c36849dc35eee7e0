import { messageOf, Refusal } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withDeadline } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { isOutage } from '../../core/store/outage';
import { type Call, type CallOutcome, loadCall } from './calls';
import type { ValidatedCall } from './checks';
import { collectJob, findUncollectedJob, findUncollectedJobs } from './commands';
import { ClaimDenied, StillRunning } from './errors';
import { evaluateCall, type SystemContext } from './evaluate-call';
import { Abridged, Asleep, Failed } from './operation';
import { asOnlyWriter, recheck, sendRead, sendWrite } from './send';
import { settleCall } from './settle';

const log = logger('ai.tools');
const MAX_ATTEMPTS = 3;

/**
 * Runs one call of a model, if the gate still allows it, and stores the outcome. It is safe to retry or to
 * run concurrently. It throws only when the call should be retried.
 */
export async function invokeCall(
  services: SystemContext,
  callId: number,
  cancelled: AbortSignal,
): Promise<void> {
  const call = await loadCall(services.db, callId);
  if (call?.hasJob) return collect(services, call, cancelled);
  if (call?.status !== 'open' || call.sent) return;

  const signal = call.callSeconds ? withDeadline(services.signal, call.callSeconds * 1000) : services.signal;
  const { verdict, intent } = await evaluateCall({ ...services, signal }, call);
  if (verdict !== 'run') return;
  try {
    if (intent.definition.remote || intent.assessment.effect === 'read') {
      await handle(services.db, call, intent, cancelled);
    } else {
      // A change to Nocturne's own rows commits together with its result, so it happens exactly once.
      await services.db.transaction(async (tx) => {
        await recheck(tx, call.id, intent);
        await handle(tx, call, intent, cancelled);
      });
    }
  } catch (error) {
    // These errors are not caused by the call, so they do not count as failed attempts.
    if (services.signal.aborted || isOutage(error) || error instanceof StillRunning) throw error;
    const tooSlow =
      signal.aborted &&
      new Refusal('unavailable', `It took longer than the limit of ${call.callSeconds} seconds`);
    if (!(error instanceof ClaimDenied)) await recover(call, intent, tooSlow || error);
  }
}

/**
 * Collects the jobs that an earlier attempt left on nodes. The run's next move then settles the call from the
 * ledger.
 */
async function collect(services: SystemContext, call: Call, cancelled: AbortSignal): Promise<void> {
  const { db } = services;
  const collecting = (await findUncollectedJobs(db, call.id)).map((left) =>
    asOnlyWriter(services, call.id, { id: left.nodeId, name: left.nodeName }, async () => {
      // The earlier attempt may still have been running, and collected the job while we waited for the lease.
      const job = await findUncollectedJob(db, call.id, left.nodeId);
      const wasCancelled = await db.first`select from runs where id = ${call.runId} and state = 'cancelled'`;
      if (job?.id === left.id)
        await collectJob(services, job, wasCancelled ? AbortSignal.abort() : cancelled);
    }),
  );
  // One job's error is thrown only after the others have ended.
  await Promise.allSettled(collecting);
  await Promise.all(collecting);
}

async function handle(db: Db, call: Call, intent: ValidatedCall, cancelled: AbortSignal): Promise<void> {
  const { context, definition, input, assessment } = intent;
  const send = assessment.effect === 'write' ? sendWrite(call, intent, cancelled) : sendRead(context);
  const startedAt = Date.now();
  const output = await definition.handler({ ...context, db, call, assessment, send }, input);

  if (output instanceof Asleep) {
    await db.run`update calls set sleeps_until = ${output.until} where id = ${call.id}`;
    return;
  }
  const { status, text } = outcomeOf(definition.asText?.(output) ?? output);
  const redacted = definition.bookkeeping ? text : await context.redact(text);
  const preview = output instanceof Abridged ? await context.redact(output.preview) : undefined;
  await settleCall(db, call, { status, text: redacted, preview, durationMs: Date.now() - startedAt }, intent);
}

function outcomeOf(output: unknown): CallOutcome {
  if (output instanceof Abridged) return { status: 'done', text: output.text };
  if (output instanceof Failed) return { status: 'failed', text: output.text };
  return { status: 'done', text: typeof output === 'string' ? output : (JSON.stringify(output) ?? 'Done.') };
}

/** A failure becomes a result for the model to read, unless another attempt is both safe and worthwhile. */
async function recover(call: Call, intent: ValidatedCall, error: unknown): Promise<void> {
  const { db, redact } = intent.context;
  const text = await redact(messageOf(error));
  if (!(error instanceof Refusal)) {
    const { failedAttempts, sent } = await db.one<{ failedAttempts: number; sent: boolean }>`
      update calls set failed_attempts = failed_attempts + 1 where id = ${call.id}
      returning failed_attempts, exists (select from ledger where call_id = calls.id) as sent`;
    log.warn(
      { runId: call.runId, callId: call.id, function: call.name, failedAttempts, reason: text },
      'a call failed',
    );
    if (!sent && failedAttempts < MAX_ATTEMPTS) throw new CallWillBeRetried();
  }
  await settleCall(db, call, { status: 'error', text }, intent);
}

export class CallWillBeRetried extends Error {
  override readonly name = 'CallWillBeRetried';
}
