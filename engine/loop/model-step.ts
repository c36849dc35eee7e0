import { hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { logger } from '../../core/common/log';
import { pluralize } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { ModelFailure, type ModelRequest } from '../providers/types';
import { estimateTokens } from './compaction';
import { endRun, stopRun } from './ending';
import { answerAwaitingCitations } from './finalize-answer';
import { fitContext } from './fit-context';
import { checkForInjection } from './injection-guard';
import { type AgentServices, type Move, nextMove } from './next-move';
import { failedEnding, type RunEnding, timeLeftMs } from './next-step';
import { providerFor, recordOutage, recordRecovery } from './outages';
import { storeReply } from './replies';
import { type ReplyBudget, ReplyCut, ReplyLimits, RUNAWAY_CALLS } from './reply-limits';
import { buildRequest, functionsFor } from './request';
import { lockIfUnfinished, type Run } from './runs';
import { StreamingReply } from './streaming-reply';
import { nextPosition, type Step } from './transcript';
import { completeAndCharge } from './usage';

const log = logger('ai.assistant');

/**
 * After an overflow, the provider's stated context size cannot be trusted, so the next try is much smaller.
 */
const SHRINK_AFTER_OVERFLOW = 0.75;

/** Request estimates are high, so near the token limit there is still room for a short answer. */
const SHORT_ANSWER_TOKENS = 1000;

/**
 * Makes the run's nth model call and stores the reply, unless it is already stored. A failure either ends the
 * run or is recorded as an outage, so that the next move waits for the provider. It returns the next move if
 * that was decided together with the reply.
 */
export async function runModelStep(
  services: AgentServices,
  run: Run,
  iteration: number,
): Promise<Move | undefined> {
  const { db, transcripts } = services;
  let refusedAt = Infinity;

  while (!run.endedAt) {
    const steps = await transcripts.load(db, run.id);
    const own = steps.filter((step) => step.runId === run.id);
    if (own.filter((step) => step.kind === 'reply').length >= iteration) return;
    const stop = async (ending: RunEnding): Promise<undefined> =>
      void (await stopRun(db, run.id, answerAwaitingCitations(own) ?? ending));

    const request = buildRequest(services.registry, run, steps);
    const tokens = estimateTokens(request);
    if (await fitContext(services, run, steps, request, refusedAt * SHRINK_AFTER_OVERFLOW)) continue;

    if (tokens >= refusedAt) return stop(CANNOT_FIT);
    const [ending, left] = await Promise.all([lackOfRights(services, run), tokensLeft(services, run)]);
    if (ending) return stop(ending);
    const leastInput = leastCost(run, own, tokens);
    if (leastInput > left) return stop(overTokens(run, 'Another model call would pass'));

    const outputTokens = Math.max(left - tokens, Math.min(left - leastInput, SHORT_ANSWER_TOKENS));
    try {
      return await callModel(services, run, steps, request, { outputTokens, timeMs: timeLeftMs(run, own) });
    } catch (error) {
      // The next move handles the time limit, and in a chat asks the user whether to continue.
      if (error instanceof ReplyCut && error.limit === 'time') return;
      if (error instanceof ReplyCut)
        return stop(error.limit === 'calls' ? RUNAWAY : overTokens(run, 'The reply was cut off at'));
      if (!(error instanceof ModelFailure)) throw error;
      if (error.kind !== 'overflow') return giveUpOrWait(services, run.id, own, error);
      refusedAt = tokens;
    }
  }
}

const CANNOT_FIT = failedEnding(
  'context-overflow',
  "Not even the task and the list of functions fit the model's context window.",
);

const RUNAWAY = failedEnding(
  'bad-reply',
  `The model asked for more than ${RUNAWAY_CALLS} calls in one reply. None was made.`,
);

function overTokens({ limits }: Run, what: string): RunEnding {
  return failedEnding('token-limit', `${what} the limit of ${pluralize(limits.tokens, 'token')}.`);
}

/** The estimate is high, so the budget uses the provider's count for the run's last request. */
function leastCost(run: Run, own: Step[], estimate: number): number {
  const last = own.findLast((step) => step.kind === 'reply');
  if (last) return Math.max(Math.min(last.usage.inputTokens, estimate), 1);
  return run.inputTokens > 0 ? estimate : 1;
}

async function tokensLeft({ db }: AgentServices, { rootId, limits }: Run): Promise<number> {
  const [spent = 0] = await db.prepared.column<number>`
    select sum(input_tokens + output_tokens)::bigint from runs where root_id = ${rootId}`;
  return limits.tokens - spent;
}

export async function lackOfRights({ db }: AgentServices, run: Run): Promise<RunEnding | undefined> {
  const actor = await loadActor(db, run.userId, run.narrowedTo);
  if (actor && hasRight(actor, 'use-assistant')) return undefined;
  return failedEnding(
    'no-rights',
    'The user that this run belongs to is disabled, or may no longer use the assistant.',
  );
}

async function callModel(
  services: AgentServices,
  run: Run,
  steps: Step[],
  request: ModelRequest,
  budget: ReplyBudget,
): Promise<Move | undefined> {
  const { db, models, registry } = services;
  const position = nextPosition(steps);
  const draft = new StreamingReply(db, run.id, position);
  const limits = new ReplyLimits(budget);
  try {
    const [reply] = await Promise.all([
      completeAndCharge(services, run, run.model, request, {
        signal: AbortSignal.any([services.signal, limits.signal]),
        onText: (text) => draft.update(text),
        onProgress: (progress) => limits.check(progress),
      }),
      checkForInjection(services, run, steps),
    ]);
    if (reply.calls.length > RUNAWAY_CALLS) throw new ReplyCut('calls');
    const offered = functionsFor(registry, run, steps).callable.map(({ name }) => name);
    const durationMs = limits.elapsedMs();
    return await storeAndMove(services, run.id, async (tx) => {
      await storeReply(tx, registry, { runId: run.id, position, reply, durationMs, offered });
      await recordRecovery(tx, providerFor(models, run.model));
    });
  } catch (error) {
    await db.run`update runs set lost_ms = lost_ms + ${limits.lostMs()} where id = ${run.id}`;
    throw error;
  } finally {
    limits.close();
    await draft.discard();
  }
}

/**
 * One commit stores the reply and decides the next move. If that fails, the reply is stored alone, because it was
 * paid for. The caller then asks for the move again, which reports any lasting error.
 */
async function storeAndMove(
  services: AgentServices,
  runId: number,
  store: (tx: Db) => Promise<void>,
): Promise<Move | undefined> {
  try {
    return await services.db.transaction(async (tx) => {
      await store(tx);
      return nextMove({ ...services, db: tx }, runId);
    });
  } catch {
    await services.db.transaction(store);
    return undefined;
  }
}

/**
 * Whether a user is probably watching the run. Such a run fails at once on a wrong API key, instead of
 * waiting.
 */
function isWatched({ kind, trigger, ancestors }: Run, own: Step[]): boolean {
  const startedByUser = kind === 'task' && ancestors.length === 0 && (trigger ?? 'user') === 'user';
  return kind === 'chat' || (startedByUser && !own.some((step) => step.kind === 'reply'));
}

async function giveUpOrWait(
  { db, models, redact }: AgentServices,
  runId: number,
  own: Step[],
  failure: ModelFailure,
): Promise<undefined> {
  const reason = await redact(failure.message);
  log.warn({ runId, provider: failure.provider, kind: failure.kind, reason }, 'a model call failed');
  await db.transaction(async (tx) => {
    const run = await lockIfUnfinished(tx, runId);
    if (!run) return;
    const waitedMs = run.outageSince ? Date.now() - run.outageSince.getTime() : 0;
    const isFinal = failure.kind === 'rejected' || (failure.kind === 'refused' && isWatched(run, own));
    const givesUp = isFinal || waitedMs >= run.limits.outageSeconds * 1000;
    if (failure.kind !== 'rejected') await recordOutage(tx, models, run, { failure, reason, givesUp });
    if (givesUp) {
      const ending = failedEnding(isFinal ? 'provider-rejected' : 'provider-outage', reason);
      await endRun(tx, run, answerAwaitingCitations(own) ?? ending);
    }
  });
}
