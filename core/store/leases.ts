import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'pg';
import { withResolvers } from '../common/waiting';
import { outage } from './outage';
import { DbSession } from './session';

export interface Lease {
  /**
   * Aborts when the connection to Postgres is lost, after which another process may get this slot. Work that
   * needs exclusive access stops and releases the lease. Work that cannot be undone, such as a write that was
   * sent, continues. Its slot is reclaimed when Postgres is back, unless another process has taken it.
   */
  lost: AbortSignal;
  release(): Promise<void>;
}

interface Holder {
  loss: AbortController;
  /** Whether the present connection may hold its lock. */
  locked: boolean;
}

/**
 * How often to retry a slot that another process holds. A slot that this process frees is passed on at once.
 */
const RETRY_MS = 50;

/**
 * After a reconnect, no new slot is taken for this long, so that every process can first reclaim its own
 * slots.
 */
const RECLAIM_MS = 1500;

type LockAction = 'pg_try_advisory_lock' | 'pg_advisory_unlock';

const statementFor = (action: LockAction): string => `select ${action}(hashtextextended($1, 0)) as done`;

/**
 * Caps how many holders a key has across all processes: sessions to a device, calls to a provider.
 * Leases are advisory locks, so they cost no disk write and die with the process that held them.
 */
export class Leases {
  private readonly session: DbSession;
  /** Postgres lets a session take its own lock twice, so this process tracks the slots that it holds. */
  private readonly held = new Set<string>();
  /** The slots in `held` that were granted and are not being released. */
  private readonly holders = new Map<string, Holder>();
  /** For each key, the waiting callers, in order. `nudge` makes a caller try again. */
  private readonly waiting = new Map<string, Set<{ nudge(): void }>>();
  private wasDisconnected = false;

  constructor(url: string) {
    this.session = new DbSession(
      url,
      (client) => this.reclaim(client),
      () => this.abortHolders(),
    );
  }

  async tryAcquire(key: string, limit: number): Promise<Lease | undefined> {
    for (let slot = 0; slot < limit; slot++) {
      const name = `lease ${key} ${slot}`;
      if (this.held.has(name)) continue;
      this.held.add(name);
      const granted = await this.call('pg_try_advisory_lock', name);
      if (granted) return this.grant(key, name);
      this.held.delete(name);
      if (granted === undefined) break;
    }
    return undefined;
  }

  /** Waits for a slot. Within a process, callers are served in order. */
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
    work: (lost: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const lease = await this.acquire(key, limit, signal);
    try {
      return await work(lease.lost);
    } finally {
      await lease.release();
    }
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private grant(key: string, name: string): Lease {
    const holder = { loss: new AbortController(), locked: true };
    this.holders.set(name, holder);
    let released: Promise<void> | undefined;
    return { lost: holder.loss.signal, release: () => (released ??= this.release(key, name, holder)) };
  }

  private async release(key: string, name: string, { locked }: Holder): Promise<void> {
    this.holders.delete(name);
    if (locked) await this.call('pg_advisory_unlock', name);
    this.held.delete(name);
    this.nudgeFirst(key);
  }

  private abortHolders(): void {
    this.wasDisconnected = true;
    for (const holder of this.holders.values()) {
      holder.locked = false;
      holder.loss.abort(outage('The connection to the database was lost, and its locks with it'));
    }
  }

  private async reclaim(client: Client): Promise<void> {
    if (!this.wasDisconnected) return;
    const locks = [...this.holders].map(([name, holder]) => {
      holder.locked = true;
      return client.query(statementFor('pg_try_advisory_lock'), [name]);
    });
    await Promise.all([...locks, sleep(RECLAIM_MS)]);
    // The session does not watch the connection until this returns.
    await client.query('');
  }

  private nudgeFirst(key: string): void {
    const [first] = this.waiting.get(key) ?? [];
    first?.nudge();
  }

  /** Undefined if there is no connection, and so no lock either. The next attempt gets the new connection. */
  private call(action: LockAction, name: string): Promise<boolean | undefined> {
    return this.session.query<{ done: boolean }>(statementFor(action), [name]).then(
      ([row]) => row?.done,
      () => undefined,
    );
  }
}
