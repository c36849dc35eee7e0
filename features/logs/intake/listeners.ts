import { hostname } from 'node:os';
import { messageOf } from '../../../core/common/errors';
import { logger } from '../../../core/common/log';
import { pluralize } from '../../../core/common/text';
import { postMessage } from '../../../core/messages/post';
import type { Lease } from '../../../core/store/leases';
import { readSetting } from '../../../core/store/settings';
import type { Services } from '../../../engine/gate/operation';
import { type ListenerStatus, REPORT_EVERY_MS, reportListeners } from '../listeners';
import { LISTENER_PORTS, type ListenerKind, listenAddress } from '../settings';
import { LogListener } from './listener';
import { Pipeline } from './pipeline';

const log = logger('logs');

const DROP_NOTICE_GAP_MS = 3_600_000;

/**
 * Opens and closes the ports for syslog and traps as the settings say. Of the API processes on one machine, one listens
 * and the others stand by. While no port is set, no timer runs.
 */
export class Listeners {
  private readonly machine = hostname();
  private readonly pipeline: Pipeline;
  private readonly running = new Map<ListenerKind, LogListener>();
  /** What admins have already been notified of, for each listener. */
  private readonly notified = new WeakMap<
    LogListener,
    { error: string | null; dropped: number; droppedAt: number }
  >();
  private readonly unsubscribe: () => void;
  private lease?: Lease;
  private timer?: NodeJS.Timeout;
  private work = Promise.resolve();
  private isStopping = false;

  constructor(private readonly services: Services) {
    this.pipeline = new Pipeline(services);
    this.unsubscribe = services.bus.subscribe('settings', () => this.refresh());
    this.refresh();
  }

  /** Resolves once what was received is stored. */
  async stop(): Promise<void> {
    this.isStopping = true;
    this.unsubscribe();
    await this.work;
    clearTimeout(this.timer);
    await this.standDown();
  }

  private refresh(): void {
    this.work = this.work.then(async () => {
      clearTimeout(this.timer);
      if (this.isStopping) return;
      const isWanted = await this.applySettings().catch((error: unknown) => {
        log.warn({ reason: messageOf(error) }, 'cannot apply the settings for listeners');
        return true;
      });
      if (isWanted) this.timer = setTimeout(() => this.refresh(), REPORT_EVERY_MS);
    });
  }

  /** Returns whether any port is set. */
  private async applySettings(): Promise<boolean> {
    const { db } = this.services;
    const host = await readSetting(db, listenAddress);
    const ports = new Map<ListenerKind, number>();
    for (const [kind, setting] of Object.entries(LISTENER_PORTS)) {
      const port = await readSetting(db, setting);
      if (port > 0) ports.set(kind as ListenerKind, port);
    }
    if (ports.size === 0) {
      await this.standDown();
      return false;
    }
    if (!(await this.holdLease())) {
      await this.stopThose(() => true);
      return true;
    }

    await this.stopThose((listener) => listener.host !== host || listener.port !== ports.get(listener.kind));
    const statuses: ListenerStatus[] = [];
    for (const [kind, port] of ports) {
      const listener =
        this.running.get(kind) ?? new LogListener(this.services, this.pipeline, kind, host, port);
      this.running.set(kind, listener);
      await listener.open();
      const status = await listener.status();
      statuses.push(status);
      await this.tellAdmins(listener, status);
    }
    await reportListeners(db, this.machine, statuses);
    return true;
  }

  /**
   * The ports stay open while Postgres is unreachable, so that no message is lost. They close if another process takes
   * over.
   */
  private async holdLease(): Promise<boolean> {
    if (this.lease && !this.lease.lost.aborted) return true;
    await this.lease?.release();
    this.lease = await this.services.leases.tryAcquire(`log listeners on ${this.machine}`, 1);
    return this.lease !== undefined;
  }

  private async stopThose(isUnwanted: (listener: LogListener) => boolean): Promise<void> {
    const unwanted = [...this.running.values()].filter(isUnwanted);
    for (const { kind } of unwanted) this.running.delete(kind);
    await Promise.all(unwanted.map((listener) => listener.stop()));
  }

  private async standDown(): Promise<void> {
    if (!this.lease) return;
    await this.stopThose(() => true);
    await reportListeners(this.services.db, this.machine, []);
    await this.lease.release();
    this.lease = undefined;
  }

  private async tellAdmins(listener: LogListener, status: ListenerStatus): Promise<void> {
    const { kind, address, error, dropped } = status;
    const notified = this.notified.get(listener) ?? { error: null, dropped: 0, droppedAt: 0 };
    const tell = async (title: string, body: string): Promise<void> => {
      log.error({ kind, address }, `${title}. ${body}`);
      await postMessage(this.services.db, {
        type: 'alert',
        title,
        body,
        to: { right: 'administer' },
        link: '/logs',
      });
    };
    if (error && error !== notified.error) {
      await tell(
        `Cannot listen for ${kind} on ${address} of ${this.machine}`,
        `${error} Nocturne keeps trying.`,
      );
    }
    if (dropped > notified.dropped && Date.now() - notified.droppedAt > DROP_NOTICE_GAP_MS) {
      const lost = pluralize(dropped - notified.dropped, 'message');
      await tell(
        `${kind} on ${this.machine} dropped ${lost}`,
        'They came faster than they could be stored. Over TCP, senders are slowed instead.',
      );
      Object.assign(notified, { dropped, droppedAt: Date.now() });
    }
    this.notified.set(listener, { ...notified, error });
  }
}
