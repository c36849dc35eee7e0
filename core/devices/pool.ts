import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../common/errors';
import { pluralize } from '../common/text';
import { unlessAborted, withResolvers, withTimeout } from '../common/waiting';
import { publish } from '../store/bus';
import type { Lease } from '../store/leases';
import { routeIdentity, type SshRoute } from './routes';
import type { DeviceSession } from './session';
import type { Store } from './store';

const IDLE_MS = 60_000;
const POLL_MS = 100;
/** How long a request for a slot is honoured. A process that is still waiting will have asked again by then. */
const REQUEST_MS = 5 * POLL_MS;

/** Routers have few lines, and people need some of them. A console port is a single line. */
function capOf({ platform, consoleServer }: SshRoute): number {
  if (consoleServer) return 1;
  return platform === 'linux' ? 4 : 2;
}

const topicOf = (nodeId: number): string => `sessions:${nodeId}`;

/**
 * Holds one of the node's slots for a person's terminal. Terminals last for hours, so one slot is kept for
 * commands.
 */
export async function withInteractiveSlot(
  { db, leases }: Store,
  route: SshRoute,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  const limit = Math.max(1, capOf(route) - 1);
  const seat = await leases.tryAcquire(`terminals:${route.nodeId}`, limit);
  if (!seat) {
    throw new Refusal(
      'conflict',
      `${route.name} allows ${pluralize(limit, 'terminal')} at a time, and has none free`,
    );
  }
  let slot: Lease | undefined;
  try {
    for (;;) {
      signal.throwIfAborted();
      slot = await leases.tryAcquire(topicOf(route.nodeId), capOf(route));
      if (slot) return await work();
      await publish(db, topicOf(route.nodeId));
      await sleep(POLL_MS);
    }
  } finally {
    await Promise.all([slot?.release(), seat.release()]);
  }
}

interface Slot {
  session: DeviceSession;
  identity: string;
  linuxShell: SshRoute['linuxShell'];
  lease: Lease;
  expiry?: NodeJS.Timeout;
}

function isReusable({ session, lease }: Slot): boolean {
  return session.reusable && !lease.lost.aborted;
}

export interface Loan {
  session: DeviceSession;
  /** The session was idle, so the other end may have closed it without notice. */
  reused: boolean;
  giveBack(): Promise<void>;
  discard(): Promise<void>;
}

export interface LoanRequest {
  route: SshRoute;
  /** Open a new session even if one is idle. */
  fresh: boolean;
  signal: AbortSignal;
  open(): Promise<DeviceSession>;
}

/**
 * This process's sessions to one node. Each holds one of the node's leases, also while idle, so a
 * process that finds none free asks the others to give theirs up.
 */
class NodePool {
  private readonly idle: Slot[] = [];
  private readonly topic: string;
  private readonly unsubscribe: () => void;
  private changed = withResolvers<void>();
  private leasesHeld = 0;
  private borrowersWaiting = 0;
  private askingUntil = 0;
  private yieldingUntil = 0;

  constructor(
    private readonly store: Store,
    nodeId: number,
    private readonly onEmpty: () => void,
  ) {
    this.topic = topicOf(nodeId);
    this.unsubscribe = store.bus.subscribe(this.topic, () => {
      if (performance.now() < this.askingUntil) return;
      this.yieldingUntil = performance.now() + REQUEST_MS;
      void this.closeIdle();
    });
  }

  async borrow(request: LoanRequest): Promise<Loan> {
    this.borrowersWaiting++;
    try {
      for (;;) {
        request.signal.throwIfAborted();
        const changed = this.changed.promise;
        const loan = (await this.reuse(request)) ?? (await this.openNew(request));
        if (loan) return loan;
        await unlessAborted(withTimeout(POLL_MS, changed), request.signal);
      }
    } finally {
      this.borrowersWaiting--;
      this.retireIfEmpty();
    }
  }

  async closeIdle(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((slot) => this.discard(slot)));
  }

  private async reuse({ route, fresh }: LoanRequest): Promise<Loan | undefined> {
    for (;;) {
      const slot = this.takeIdle(({ linuxShell }) => linuxShell === route.linuxShell);
      if (!slot) return undefined;
      if (!fresh && isReusable(slot) && slot.identity === routeIdentity(route)) return this.lend(slot, true);
      await this.discard(slot);
    }
  }

  private takeIdle(wanted: (slot: Slot) => boolean): Slot | undefined {
    const index = this.idle.findLastIndex(wanted);
    const [slot] = index < 0 ? [] : this.idle.splice(index, 1);
    clearTimeout(slot?.expiry);
    return slot;
  }

  private async openNew({ route, open }: LoanRequest): Promise<Loan | undefined> {
    const lease = await this.tryLease(capOf(route));
    if (!lease) {
      // An idle session to the node's other command line is kept only while there is room for both.
      const other = this.takeIdle(({ linuxShell }) => linuxShell !== route.linuxShell);
      if (other) await this.discard(other);
      return undefined;
    }
    lease.lost.addEventListener('abort', () => void this.closeIdle());
    try {
      const { linuxShell } = route;
      return this.lend({ session: await open(), identity: routeIdentity(route), linuxShell, lease }, false);
    } catch (error) {
      await this.release(lease);
      throw error;
    }
  }

  private async tryLease(cap: number): Promise<Lease | undefined> {
    if (this.leasesHeld >= cap || performance.now() < this.yieldingUntil) return undefined;
    // The slot is counted in advance, so that this process never asks others for a slot that it is taking itself.
    this.leasesHeld++;
    let lease: Lease | undefined;
    try {
      lease = await this.store.leases.tryAcquire(this.topic, cap);
    } finally {
      if (!lease) this.leasesHeld--;
    }
    if (!lease) {
      this.askingUntil = performance.now() + REQUEST_MS;
      await publish(this.store.db, this.topic);
    }
    return lease;
  }

  private lend(slot: Slot, reused: boolean): Loan {
    const giveBack = async (): Promise<void> => {
      if (!isReusable(slot) || performance.now() < this.yieldingUntil) return this.discard(slot);
      slot.expiry = setTimeout(() => {
        this.idle.splice(this.idle.indexOf(slot), 1);
        void this.discard(slot);
      }, IDLE_MS);
      this.idle.push(slot);
      this.wakeBorrowers();
    };
    return { session: slot.session, reused, giveBack, discard: () => this.discard(slot) };
  }

  private async discard({ session, lease, expiry }: Slot): Promise<void> {
    clearTimeout(expiry);
    await session.close();
    await this.release(lease);
  }

  private async release(lease: Lease): Promise<void> {
    await lease.release();
    this.leasesHeld--;
    this.wakeBorrowers();
    this.retireIfEmpty();
  }

  private wakeBorrowers(): void {
    this.changed.resolve();
    this.changed = withResolvers();
  }

  private retireIfEmpty(): void {
    if (this.leasesHeld > 0 || this.borrowersWaiting > 0) return;
    this.unsubscribe();
    this.onEmpty();
  }
}

/** Keeps sessions open between commands, within a cap for each node that holds across all workers. */
export class Pool {
  private readonly nodes = new Map<number, NodePool>();

  constructor(private readonly store: Store) {}

  borrow(request: LoanRequest): Promise<Loan> {
    const { nodeId } = request.route;
    const pool = this.nodes.get(nodeId) ?? new NodePool(this.store, nodeId, () => this.nodes.delete(nodeId));
    this.nodes.set(nodeId, pool);
    return pool.borrow(request);
  }

  async closeIdle(): Promise<void> {
    await Promise.all([...this.nodes.values()].map((pool) => pool.closeIdle()));
  }
}
