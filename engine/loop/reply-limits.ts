import type { Progress } from '../providers/types';
import { tokensIn } from './compaction';

/** A reply with more calls than this comes from a model that is stuck, so none of them is stored. */
export const RUNAWAY_CALLS = 256;

/** A timer cannot be set for longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The reason with which a model call is aborted when its reply passes a limit. */
export class ReplyCut extends Error {
  constructor(readonly limit: 'time' | 'tokens' | 'calls') {
    super(`The reply passed the limit on ${limit}`);
  }
}

/** What is left of a run's limits for one reply. */
export interface ReplyBudget {
  timeMs: number;
  outputTokens: number;
}

/** Watches one reply as it streams, and aborts `signal` when it passes a limit. */
export class ReplyLimits {
  private readonly cut = new AbortController();
  private readonly startedAt = Date.now();
  private readonly timer: NodeJS.Timeout;
  private hasOutput = false;
  readonly signal = this.cut.signal;

  constructor(private readonly budget: ReplyBudget) {
    this.timer = setTimeout(
      () => this.cut.abort(new ReplyCut('time')),
      Math.min(budget.timeMs, MAX_TIMER_MS),
    );
  }

  check({ characters, calls }: Pick<Progress, 'characters' | 'calls'>): void {
    this.hasOutput ||= characters > 0;
    if (calls > RUNAWAY_CALLS) this.cut.abort(new ReplyCut('calls'));
    if (tokensIn(characters) > this.budget.outputTokens) this.cut.abort(new ReplyCut('tokens'));
  }

  elapsedMs(): number {
    return Date.now() - this.startedAt;
  }

  /**
   * The time that a discarded reply costs the run. Waiting for a silent provider counts as an outage instead.
   */
  lostMs(): number {
    return this.hasOutput || this.signal.aborted ? this.elapsedMs() : 0;
  }

  close(): void {
    clearTimeout(this.timer);
  }
}
