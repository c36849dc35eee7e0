import { isIPv6 } from 'node:net';
import { messageOf } from '../../../core/common/errors';
import type { Services } from '../../../engine/gate/operation';
import type { ListenerStatus } from '../listeners';
import type { ListenerKind } from '../settings';
import type { Pipeline } from './pipeline';
import { Queue } from './queue';
import { type Binding, type Close, droppedByKernel, listenForSyslogTcp, listenForSyslogUdp } from './sockets';
import { listenForTraps } from './trap-listener';

const STOP_TIMEOUT_MS = 10_000;

const LISTEN: Record<ListenerKind, (binding: Binding, services: Services) => Promise<Close>> = {
  'syslog-udp': listenForSyslogUdp,
  'syslog-tcp': listenForSyslogTcp,
  'snmp-traps': listenForTraps,
};

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'Another program has the port.',
  EACCES: 'A port below 1024 needs CAP_NET_BIND_SERVICE. Grant that, or use a higher port.',
  EADDRNOTAVAIL: 'This machine has no such address.',
};

/** Listens on one port, and queues the received messages until they are stored. */
export class LogListener {
  private readonly queue: Queue;
  private close?: Close;
  private error: string | null = null;
  private refused = 0;

  constructor(
    private readonly services: Services,
    pipeline: Pipeline,
    readonly kind: ListenerKind,
    readonly host: string,
    readonly port: number,
  ) {
    this.queue = new Queue(pipeline);
  }

  /** Does nothing if the port is already open. A failure is reported in `status`. */
  async open(): Promise<void> {
    const { host, port, queue } = this;
    try {
      this.close ??= await LISTEN[this.kind](
        { host, port, queue, onRefused: () => this.refused++ },
        this.services,
      );
      this.error = null;
    } catch (error) {
      this.error = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    }
  }

  async stop(): Promise<void> {
    this.queue.giveUpAfter(STOP_TIMEOUT_MS);
    await this.close?.();
    await this.queue.flush();
  }

  async status(): Promise<ListenerStatus> {
    const { kind, host, port, error, refused } = this;
    const address = isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
    const unread = this.close && kind !== 'syslog-tcp' ? await droppedByKernel(host, port) : 0;
    return { kind, pid: process.pid, address, error, dropped: this.queue.dropped + unread, refused };
  }
}
