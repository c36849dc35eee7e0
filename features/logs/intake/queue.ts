import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseError } from 'pg';
import { messageOf } from '../../../core/common/errors';
import { logger } from '../../../core/common/log';
import { withResolvers } from '../../../core/common/waiting';
import type { Pipeline, Received } from './pipeline';

const log = logger('logs');

/** A line's size is its length plus this overhead, so that one limit covers both many lines and long lines. */
const OVERHEAD = 200;
const BATCH_SIZE = 1_500_000;
const PAUSE_SIZE = 2 * BATCH_SIZE;
const MAX_SIZE = 32_000_000;
const GATHER_MS = 100;
const RETRY_MS = 1000;

interface Batch {
  items: Received[];
  size: number;
}

/** Holds what a listener has received until it is stored. If the database is down, it waits and retries. */
export class Queue {
  dropped = 0;
  private readonly batches: Batch[] = [];
  private size = 0;
  private draining?: Promise<void>;
  private taken = withResolvers<void>();
  private givesUpAt = Number.POSITIVE_INFINITY;

  constructor(private readonly pipeline: Pipeline) {}

  /**
   * For senders that cannot be slowed down. If the queue is full, this counts the message as dropped and returns false.
   */
  admits(): boolean {
    if (this.size >= MAX_SIZE) this.dropped++;
    return this.size < MAX_SIZE;
  }

  get isBusy(): boolean {
    return this.size >= PAUSE_SIZE;
  }

  /** For senders that can be slowed down. Resolves when the queue has room. */
  async room(): Promise<void> {
    while (this.isBusy) await this.taken.promise;
  }

  add(item: Received, length: number): void {
    let batch = this.batches.at(-1);
    if (!batch || batch.size >= BATCH_SIZE) {
      batch = { items: [], size: 0 };
      this.batches.push(batch);
    }
    batch.items.push(item);
    batch.size += length + OVERHEAD;
    this.size += length + OVERHEAD;
    this.draining ??= this.drain();
  }

  /** From now on, give up if the database stays unreachable for this long. */
  giveUpAfter(timeoutMs: number): void {
    this.givesUpAt = Date.now() + timeoutMs;
  }

  async flush(): Promise<void> {
    await this.draining;
  }

  /** One batch is prepared while Postgres stores the one before. */
  private async drain(): Promise<void> {
    let storing: Promise<unknown> = Promise.resolve();
    while (this.batches.length > 0) {
      if (this.batches.length === 1) await sleep(GATHER_MS);
      const { items, size } = this.batches.shift() as Batch;
      this.size -= size;
      this.taken.resolve();
      this.taken = withResolvers();
      const store = await this.persistently(items.length, () => this.pipeline.prepare(items));
      await storing;
      if (store) storing = this.persistently(items.length, store);
      if (this.batches.length === 0) await storing;
    }
    this.draining = undefined;
  }

  private async persistently<Result>(
    count: number,
    work: () => Promise<Result>,
  ): Promise<Result | undefined> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        // Data that Postgres refuses is dropped, or it would block all later lines. The error message may quote that
        // data.
        const isBadData = error instanceof DatabaseError && error.code?.startsWith('22');
        const reason = isBadData ? error.code : messageOf(error);
        if (isBadData || Date.now() >= this.givesUpAt) {
          log.error({ count, reason }, 'log lines were lost');
          this.dropped += count;
          return undefined;
        }
        log.warn({ reason }, 'cannot store log lines; trying again');
        await sleep(RETRY_MS);
      }
    }
  }
}
