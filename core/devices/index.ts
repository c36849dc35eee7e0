import type { SFTPWrapper } from 'ssh2';
import { messageOf, Refusal } from '../common/errors';
import { unlessAborted } from '../common/waiting';
import type { Platform } from '../platforms';
import { type CollectOptions, Commands, DEFAULT_TIMEOUT_MS, type RunOptions } from './commands';
import { CommandInterrupted, DeviceUnreachable, ShuttingDown } from './errors';
import { type Loan, Pool, withInteractiveSlot } from './pool';
import { loadRoute, type SshRoute, storeDetectedPlatform } from './routes';
import type { CommandResult, Privilege } from './session';
import { Dialer } from './ssh/dialer';
import { openSession } from './ssh/open-session';
import { openShell, type Shell, type Size } from './ssh/shell';
import type { Store } from './store';

export type { RunOptions } from './commands';
export { CommandInterrupted, DeviceUnreachable, ShuttingDown } from './errors';
export type { WriteHooks } from './hidden-output';
export { describeEndpoints } from './routes';
export type { CommandResult } from './session';
export { validateCommand } from './validate-command';

export interface NodeCheck extends Privilege {
  login: boolean;
  platform: Platform | null;
}

/**
 * Runs commands on nodes over SSH without classifying them. It hides output that is only a secret, and
 * redacts nothing else.
 */
export class Devices {
  private readonly dialer: Dialer;
  private readonly pool: Pool;
  private readonly commands: Commands;
  /** The calls under way, each with the means to cancel it. */
  private readonly calls = new Map<Promise<unknown>, AbortController>();
  private readonly leaving = new AbortController();
  private closed = false;

  constructor(private readonly store: Store) {
    this.dialer = new Dialer(store);
    this.pool = new Pool(store);
    this.commands = new Commands(store.db, this.borrow.bind(this), this.leaving.signal);
  }

  /**
   * Throws a `Refusal` for what retrying cannot fix, `DeviceUnreachable` for what it may, and
   * `CommandInterrupted` when the command may have been sent and its end was not seen.
   */
  run(nodeId: number, command: string, options: RunOptions): Promise<CommandResult> {
    return this.track(options.signal, (signal) =>
      options.beforeSend
        ? this.commands.write(nodeId, command, options, signal)
        : this.commands.read(nodeId, command, { ...options, signal }),
    );
  }

  /** Waits for a write that `run` started, here or in a process that is gone. It throws as `run` does. */
  collect(
    nodeId: number,
    job: { name: string; command: string },
    options: CollectOptions,
  ): Promise<CommandResult> {
    return this.track(options.signal, () => this.commands.collect(nodeId, job, options));
  }

  /** Whether the login has a Linux shell that runs Nocturne's own scripts. It throws as `run` does. */
  hasShell(nodeId: number, signal: AbortSignal): Promise<boolean> {
    return this.track(signal, (tracked) => this.commands.hasShell(nodeId, tracked));
  }

  /** Lends `work` an SFTP channel. If the work is aborted, the connection is closed. */
  withSftp<Result>(
    nodeId: number,
    { signal: outerSignal, claim }: { signal: AbortSignal; claim?: () => Promise<unknown> },
    work: (sftp: SFTPWrapper, beforeWrite: () => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const tooSlow = new AbortController();
    const timer = setTimeout(() => tooSlow.abort(new Error('It took too long')), DEFAULT_TIMEOUT_MS).unref();
    const beforeWrite = async (): Promise<void> => {
      clearTimeout(timer);
      await claim?.();
    };
    return this.track(AbortSignal.any([outerSignal, tooSlow.signal]), async (signal) => {
      const route = await loadRoute(this.store.db, nodeId);
      const { session, giveBack, discard } = await this.borrow(route, claim !== undefined, signal);
      try {
        if (!session.openSftp) throw new Refusal('invalid', `${route.name} has no SFTP`);
        const sftp = await unlessAborted(session.openSftp(), signal);
        // A broken channel also fails every request that is under way.
        sftp.on('error', () => {});
        const result = await unlessAborted(work(sftp, beforeWrite), signal);
        sftp.end();
        await giveBack();
        return result;
      } catch (error) {
        await discard();
        throw error;
      }
    }).finally(() => clearTimeout(timer));
  }

  /** Lends `work` a pty for a person. The work must end soon after its signal aborts, which happens on shutdown. */
  withShell(
    nodeId: number,
    size: Size,
    outerSignal: AbortSignal,
    work: (shell: Shell, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    return this.track(outerSignal, async (signal) => {
      const route = await loadRoute(this.store.db, nodeId);
      await withInteractiveSlot(this.store, route, signal, async () => {
        const shell = await openShell(this.store, this.dialer, route, size, signal);
        await work(shell, signal).finally(shell.close);
      });
    });
  }

  /** Tests the login, enable or sudo, and the platform, which it stores if the node has none. */
  check(nodeId: number, outerSignal: AbortSignal): Promise<NodeCheck> {
    return this.track(outerSignal, async (signal) => {
      let loan: Loan | undefined;
      let platform: Platform | null = null;
      try {
        const route = await loadRoute(this.store.db, nodeId);
        platform = route.platform;
        loan = await this.borrow(route, true, signal);
        platform = loan.session.platform;
        if (route.platform === null) {
          await storeDetectedPlatform(this.store.db, nodeId, platform);
        }
        return { login: true, platform, ...(await loan.session.checkPrivilege(signal)) };
      } catch (error) {
        signal.throwIfAborted();
        if (![Refusal, DeviceUnreachable, CommandInterrupted].some((kind) => error instanceof kind))
          throw error;
        return { login: loan !== undefined, platform, privileged: false, problem: messageOf(error) };
      } finally {
        // The session is not kept, because testing a whole fleet would use up terminal lines and leases.
        await loan?.discard();
      }
    });
  }

  /** Stops following the detached writes, so that another process can collect them. */
  leaveJobs(): void {
    this.leaving.abort(new ShuttingDown());
  }

  /** Logs out everywhere. Reads are stopped; a write on Linux is left to finish unwatched. */
  async close(): Promise<void> {
    this.leaveJobs();
    this.closed = true;
    for (const call of this.calls.values()) call.abort(new ShuttingDown());
    await Promise.allSettled(this.calls.keys());
    await this.pool.closeIdle();
  }

  private borrow(route: SshRoute, fresh: boolean, signal: AbortSignal): Promise<Loan> {
    return this.pool.borrow({
      route,
      fresh,
      signal,
      open: () => openSession(this.store, this.dialer, route, signal),
    });
  }

  private track<Result>(
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    if (this.closed) return Promise.reject(new ShuttingDown());
    const stopping = new AbortController();
    const call = work(AbortSignal.any([signal, stopping.signal])).finally(() => this.calls.delete(call));
    this.calls.set(call, stopping);
    return call;
  }
}
