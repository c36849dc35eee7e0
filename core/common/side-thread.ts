import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { messageOf } from './errors';

const IDLE_MS = 60_000;

/** A job ran out of time, or ended its thread. */
export class JobFailed extends Error {
  constructor(
    readonly isOverdue: boolean,
    cause: unknown,
  ) {
    super(messageOf(cause));
  }
}

/**
 * Does jobs one at a time on another thread, so that none can block the event loop. The thread sends one message when
 * it is ready, and then one for each job. It ends when it is idle, fails or is overdue, and the next job starts another.
 */
export class SideThread<Job, Result> {
  private readonly inTurn = pLimit(1);
  private thread?: Worker;
  private idle?: NodeJS.Timeout;

  constructor(private readonly start: () => Worker) {}

  /** Throws `JobFailed` if the job is to blame. Any other error means that the thread could not start. */
  run(job: Job, limitMs: number): Promise<Result> {
    return this.inTurn(async () => {
      clearTimeout(this.idle);
      this.thread ??= await this.startReady();
      const overdue = AbortSignal.timeout(limitMs);
      try {
        this.thread.ref();
        this.thread.postMessage(job);
        const [result] = await once(this.thread, 'message', { signal: overdue });
        this.thread.unref();
        this.idle = setTimeout(() => this.end(), IDLE_MS).unref();
        return result;
      } catch (error) {
        this.end();
        throw new JobFailed(overdue.aborted, error);
      }
    });
  }

  private async startReady(): Promise<Worker> {
    const thread = this.start();
    await once(thread, 'message');
    // An error from a thread that was already abandoned must not end the process.
    return thread.on('error', () => {});
  }

  private end(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
