import type { Db } from '../../core/store/db';
import type { RunKind, Services } from '../gate/operation';
import {
  type CallOptions,
  type ModelChoice,
  ModelFailure,
  type ModelReply,
  type ModelRequest,
  type Progress,
} from '../providers/types';
import { estimateTokens, tokensIn } from './compaction';
import { reportSpending } from './cost-limit';
import { costOf } from './prices';

/** Who a model call is charged to: a run, or a user alone when the call belongs to no run. */
export interface Payer {
  userId: number;
  /** Decides who else may see the figures, as it does for runs. */
  kind: RunKind;
  id?: number;
  subjectId?: number;
  ancestors?: number[];
}

type Charge = Pick<ModelReply, 'provider' | 'model' | 'usage'>;

/**
 * Calls a model and records what the call used. A reply that breaks off or is stopped has no usage from its provider,
 * so it is estimated from what was sent and received. A request that fails before any output costs nothing.
 */
export async function completeAndCharge(
  { db, models }: Pick<Services, 'db' | 'models'>,
  payer: Payer,
  choice: ModelChoice,
  request: ModelRequest,
  options: CallOptions,
): Promise<ModelReply> {
  // With a fallback, more than one provider may write something.
  const attempts = new Map<string, Progress>();
  const onProgress = (progress: Progress): void => {
    attempts.set(progress.provider, progress);
    options.onProgress?.(progress);
  };
  let stopped: Progress | undefined;
  try {
    const reply = await models.complete(choice, request, { ...options, onProgress });
    attempts.delete(reply.provider);
    await charge(db, payer, reply);
    return reply;
  } catch (error) {
    if (!(error instanceof ModelFailure)) stopped = [...attempts.values()].at(-1);
    throw error;
  } finally {
    for (const attempt of attempts.values()) {
      if (attempt.characters > 0 || attempt === stopped) await charge(db, payer, estimate(request, attempt));
    }
  }
}

function estimate(request: ModelRequest, { provider, model, characters }: Progress): Charge {
  const usage = { inputTokens: estimateTokens(request), cachedTokens: 0, outputTokens: tokensIn(characters) };
  return { provider, model, usage };
}

/** Adds to the run's totals and the daily totals. Work that an agent delegates is charged to that agent. */
async function charge(db: Db, payer: Payer, { provider, model, usage }: Charge): Promise<void> {
  const { id = 0, userId, kind, subjectId = 0, ancestors = [] } = payer;
  const { inputTokens, cachedTokens, outputTokens } = usage;
  await db.prepared.run`
    with price as (select ${costOf({ provider, model, usage })} as amount), run as (
      update runs set input_tokens = input_tokens + ${inputTokens}, cached_tokens = cached_tokens + ${cachedTokens},
        output_tokens = output_tokens + ${outputTokens}, cost = cost + coalesce(amount, 0),
        unpriced = unpriced or amount is null
      from price where id = ${id}
    )
    insert into model_usage as total
    select (now() at time zone 'UTC')::date, ${userId}, ${kind},
      coalesce((
        select agent_id from runs where id = any(${[...ancestors, id]}) and agent_id is not null
        order by id desc limit 1), 0),
      ${provider}, ${model}, ${id % 8}, 1, ${inputTokens}, ${cachedTokens}, ${outputTokens},
      ${kind === 'operator' ? subjectId : 0}, coalesce(amount, 0), (amount is null)::integer
    from price
    on conflict on constraint model_usage_pkey do update set
      requests = total.requests + 1,
      input_tokens = total.input_tokens + excluded.input_tokens,
      cached_tokens = total.cached_tokens + excluded.cached_tokens,
      output_tokens = total.output_tokens + excluded.output_tokens,
      cost = total.cost + excluded.cost,
      unpriced_requests = total.unpriced_requests + excluded.unpriced_requests`;
  await reportSpending(db);
}
