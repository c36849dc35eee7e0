import { withResolvers } from '../common/waiting';
import { Session } from './session';

export interface Lease {
  release(): Promise<void>;
}

/** How often to ask for a place that another process holds. One freed in this process is passed on at once. */
const RETRY_MS = 50;

/**
 * Caps how many holders a key has across all processes: sessions to a device, calls to a provider.
 * Leases are advisory locks, so they cost no disk write and die with the process that held them.
 */
export class Leases {
  private readonly session: Session;
  /** Postgres grants a session its own lock again, so this process tracks the places that it holds. */
  private readonly held = new Set<string>();
  /** For each key, the callers that wait for it, in order. Calling one makes it try again. */
  private readonly waiting = new Map<string, Set<{ nudge(): void }>>();

  constructor(url: string) {
    this.session = new Session(url, async () => {});
  }

  async tryAcquire(key: string, limit: number): Promise<Lease | undefined> {
    for (let place = 0; place < limit; place++) {
      const name = `lease ${key} ${place}`;
      if (this.held.has(name)) continue;
      this.held.add(name);
      if (await this.call('pg_try_advisory_lock', name)) {
        let released: Promise<void> | undefined;
        return { release: () => (released ??= this.release(key, name)) };
      }
      this.held.delete(name);
    }
    return undefined;
  }

  /** Waits for a place. Within a process, callers are served in order. */
  async acquire(key: string, limit: number, signal: AbortSignal): Promise<Lease> {
    const queue = this.waiting.get(key) ?? new Set();
    const self = { nudge: (): void => {} };
    const onAbort = (): void => self.nudge();
    this.waiting.set(key, queue.add(self));
    signal.addEventListener('abort', onAbort);
    try {
      for (;;) {
        signal.throwIfAborted();
        const { promise: nudged, resolve } = withResolvers<void>();
        self.nudge = resolve;
        const [first] = queue;
        const lease = first === self ? await this.tryAcquire(key, limit) : undefined;
        if (lease) return lease;
        const retry = first === self ? setTimeout(resolve, RETRY_MS) : undefined;
        await nudged;
        clearTimeout(retry);
      }
    } finally {
      signal.removeEventListener('abort', onAbort);
      queue.delete(self);
      if (queue.size === 0) this.waiting.delete(key);
      this.nudgeFirst(key);
    }
  }

  async hold<Result>(
    key: string,
    limit: number,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const lease = await this.acquire(key, limit, signal);
    try {
      return await work();
    } finally {
      await lease.release();
    }
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private async release(key: string, name: string): Promise<void> {
    await this.call('pg_advisory_unlock', name);
    this.held.delete(name);
    this.nudgeFirst(key);
  }

  private nudgeFirst(key: string): void {
    const [first] = this.waiting.get(key) ?? [];
    first?.nudge();
  }

  /** A failed query means a lost session, which holds no lock. The next attempt gets the new one. */
  private call(action: 'pg_try_advisory_lock' | 'pg_advisory_unlock', name: string): Promise<boolean> {
    return this.session
      .query<{ done: boolean }>(`select ${action}(hashtextextended($1, 0)) as done`, [name])
      .then(
        ([row]) => row?.done === true,
        () => false,
      );
  }
}
