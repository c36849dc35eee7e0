import { randomBytes } from 'node:crypto';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import { CommandInterrupted, NoLinuxShell } from './errors';
import { OutputFilter, type WriteHooks } from './hidden-output';
import { LINUX_PREFIX, shellCommandOf } from './linux-shell';
import type { Loan } from './pool';
import { isConnectionTrouble, outcomeUnknown, reattach } from './reattach';
import { loadRoute, type SshRoute } from './routes';
import type { CommandResult, JobOptions, SendOptions } from './session';
import { validateCommand } from './validate-command';

export const DEFAULT_TIMEOUT_MS = 120_000;
const DEFAULT_MAX_BYTES = 4 * 1024 * 1024;

export interface RunOptions extends WriteHooks {
  signal: AbortSignal;
  /**
   * Giving this makes the command a write. It is awaited once, between the login and the first byte.
   * If it throws, nothing is sent; once it has resolved, nothing is sent twice.
   * If the write will outlive its connection, this gets the job name that `collect` needs.
   */
  beforeSend?: (job?: string) => Promise<void>;
  /** Opens a new session, which proves that the login still works. A write always does this. */
  fresh?: boolean;
  /** Caches each node's route for the reads of one call. A write always loads the route again. */
  routes?: Map<number, SshRoute>;
  /** The timeout of a read, counted from when it is sent. A write has no timeout. */
  timeoutMs?: number;
  maxBytes?: number;
  /** A read's output is returned even if it may be a bare secret. The caller must never store or show it. */
  unfiltered?: boolean;
  stdoutOnly?: SendOptions['stdoutOnly'];
}

export type CollectOptions = WriteHooks & Pick<RunOptions, 'signal' | 'maxBytes'>;

/** Which of a node's command lines the text goes to, and what is sent there. */
function destinationOf(route: SshRoute, text: string): { route: SshRoute; command: string } {
  const command = shellCommandOf(route.platform, text);
  if (command === undefined) return { route, command: text };
  return { route: route.platform === 'linux' ? route : { ...route, linuxShell: true }, command };
}

/** Sends commands on borrowed sessions. A read may be sent again, and a write never is. */
export class Commands {
  constructor(
    private readonly db: Db,
    private readonly borrow: (route: SshRoute, fresh: boolean, signal: AbortSignal) => Promise<Loan>,
    /** Aborts when this process stops following jobs. */
    private readonly leaving: AbortSignal,
  ) {}

  async read(nodeId: number, text: string, options: RunOptions): Promise<CommandResult> {
    const { signal, stdoutOnly, timeoutMs = DEFAULT_TIMEOUT_MS, maxBytes = DEFAULT_MAX_BYTES } = options;
    const nodeRoute = options.routes?.get(nodeId) ?? (await loadRoute(this.db, nodeId));
    options.routes?.set(nodeId, nodeRoute);
    const { route, command } = destinationOf(nodeRoute, text);
    for (let fresh = options.fresh === true; ; fresh = true) {
      const { session, reused, giveBack } = await this.borrow(route, fresh, signal);
      try {
        validateCommand(session.platform, command);
        const running = session.run(command, { signal, timeoutMs, maxBytes, stdoutOnly, write: false });
        return await (options.unfiltered
          ? running
          : new OutputFilter(session.platform, command).outcome(running));
      } catch (error) {
        const stale = reused && error instanceof CommandInterrupted && error.kind === 'unanswered';
        if (!stale) throw error;
      } finally {
        await giveBack();
      }
    }
  }

  /** `signal` also aborts on `close`, which must not stop a job. */
  async write(
    nodeId: number,
    text: string,
    options: RunOptions,
    signal: AbortSignal,
  ): Promise<CommandResult> {
    const name = randomBytes(12).toString('hex');
    const { route, command } = destinationOf(await loadRoute(this.db, nodeId), text);
    // A write gets a new session, because its outcome would be unknown if a pooled session had died.
    const { session, giveBack } = await this.borrow(route, true, signal);
    const filter = new OutputFilter(session.platform, command);
    const sending = { ...this.jobOptions(options), ...filter.hooks(options) };
    let isJob = false;
    try {
      validateCommand(session.platform, command);
      const job = await session.job?.(name, command, sending, signal);
      await options.beforeSend?.(job && name);
      isJob = job !== undefined;
      const result = await job?.start(command);
      if (result) return filter.result(result);
      isJob = false;
      return await filter.outcome(session.run(command, { ...sending, signal, write: true }));
    } catch (error) {
      if (isJob && error instanceof Refusal) throw outcomeUnknown(error);
      if (!isJob || !isConnectionTrouble(error)) throw error;
    } finally {
      await giveBack();
    }
    return this.collect(nodeId, { name, command: text }, options);
  }

  collect(
    nodeId: number,
    job: { name: string; command: string },
    options: CollectOptions,
  ): Promise<CommandResult> {
    const logIn = async (signal: AbortSignal): Promise<Loan> =>
      this.borrow(destinationOf(await loadRoute(this.db, nodeId), job.command).route, true, signal);
    const filter = new OutputFilter('linux', job.command);
    return filter.outcome(reattach(logIn, job, { ...this.jobOptions(options), ...filter.hooks(options) }));
  }

  async hasShell(nodeId: number, signal: AbortSignal): Promise<boolean> {
    const { route } = destinationOf(await loadRoute(this.db, nodeId), LINUX_PREFIX);
    let loan: Loan | undefined;
    try {
      loan = await this.borrow(route, true, signal);
      // The job is never started.
      return (await loan.session.job?.('', '', this.jobOptions({ signal }), signal)) !== undefined;
    } catch (error) {
      if (error instanceof NoLinuxShell) return false;
      throw error;
    } finally {
      await loan?.discard();
    }
  }

  private jobOptions({ signal, maxBytes = DEFAULT_MAX_BYTES }: CollectOptions): JobOptions {
    return { signal, maxBytes, leaving: this.leaving };
  }
}
