import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'pg';
import { Session } from './session';

export interface Lease {
  release(): Promise<void>;
}

const RETRY_MS = 50;

/**
 * Caps how many holders a key has across all processes: sessions to a device, calls to a provider.
 * Leases are advisory locks, so they cost no disk write and die with the process that held them.
 */
export class Leases {
  private readonly session: Session;
  /** Postgres grants a session its own lock again, so this process tracks the places that it holds. */
  private readonly held = new Set<string>();
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(url: string) {
    this.session = new Session(url, async () => {});
  }

  async tryAcquire(key: string, limit: number): Promise<Lease | undefined> {
    const client = await this.session.client();
    for (let place = 0; place < limit; place++) {
      const name = `lease ${key} ${place}`;
      if (this.held.has(name)) continue;
      this.held.add(name);
      const lease = await this.lock(client, name);
      if (lease) return lease;
      this.held.delete(name);
    }
    return undefined;
  }

  /** Waits for a place. Within a process, callers are served in order. */
  async acquire(key: string, limit: number, signal: AbortSignal): Promise<Lease> {
    const ahead = this.queues.get(key);
    const turn = (async (): Promise<Lease> => {
      await settledOrAborted(ahead, signal);
      for (;;) {
        signal.throwIfAborted();
        const lease = await this.tryAcquire(key, limit);
        if (lease) return lease;
        await sleep(RETRY_MS);
      }
    })();
    const tail = Promise.allSettled([ahead, turn]).then(() => {
      if (this.queues.get(key) === tail) this.queues.delete(key);
    });
    this.queues.set(key, tail);
    return turn;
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

  private async lock(client: Client, name: string): Promise<Lease | undefined> {
    // A failed query means a lost session, which holds no lock; the next attempt gets the new one.
    const call = (action: 'pg_try_advisory_lock' | 'pg_advisory_unlock'): Promise<boolean> =>
      client.query<{ done: boolean }>(`select ${action}(hashtextextended($1, 0)) as done`, [name]).then(
        ({ rows }) => rows[0]?.done === true,
        () => false,
      );
    if (!(await call('pg_try_advisory_lock'))) return undefined;
    let released: Promise<void> | undefined;
    return {
      release: () => (released ??= call('pg_advisory_unlock').then(() => void this.held.delete(name))),
    };
  }
}

function settledOrAborted(promise: Promise<unknown> | undefined, signal: AbortSignal): Promise<void> {
  if (!promise || signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const done = (): void => {
      signal.removeEventListener('abort', done);
      resolve();
    };
    signal.addEventListener('abort', done);
    promise.then(done, done);
  });
}
