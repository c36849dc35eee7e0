import type { ClientChannel } from 'ssh2';
import { messageOf } from '../../common/errors';
import { withResolvers, withTimeout } from '../../common/waiting';
import { CommandInterrupted } from '../errors';
import { type CommandResult, type SendOptions, STOP_ENDLESS_AFTER_MS } from '../session';
import { trimTruncatedOutput } from '../truncated-output';
import type { SshConnection } from './connection';
import { Output } from './output';
import type { Askpass } from './sudo';

const ACCEPT_MS = 15_000;
/** A command that has exited may have left a child behind that holds its output open. */
const LINGER_MS = 3000;

/** The last output of a stopped command may arrive after the news that it has stopped. */
const LAST_OUTPUT_MS = 500;

export interface ExecOptions extends SendOptions {
  /** It would never end, so it is stopped after a few seconds, and that is no failure. */
  endless?: boolean;
  /** The start of its standard input. Only passwords for sudo follow it. */
  input?: string;
}

type Ending = 'closed' | 'lost' | 'timeout' | 'cancelled' | 'full';

/** One command on an exec channel. With no terminal there is no pager, colour or echo. */
export class Execution {
  /** The channel closed cleanly, so the connection can take another command. */
  clean = false;
  private readonly output: Output;
  private readonly ending = withResolvers<Ending>();
  private readonly closed = withResolvers<void>();
  private timer: NodeJS.Timeout | undefined;
  private accepted = false;
  private failure = 'the device did not answer';
  private exit: { code: number | null; signal?: string } | undefined;
  private outputEnded = false;

  constructor(
    private readonly connection: SshConnection,
    private readonly options: ExecOptions,
    private readonly askpass?: Askpass,
  ) {
    this.output = new Output(options.maxBytes);
  }

  /** `stop` ends the remote command, and tells whether that worked. */
  async run(command: string, stop: () => Promise<boolean>): Promise<CommandResult> {
    const ending = await this.sendAndWait(command);
    if (this.exit) {
      this.clean = ending === 'closed';
      return this.result(this.exit);
    }
    const soFar = (): string => trimTruncatedOutput(this.output.finish());
    if (ending === 'closed' || ending === 'lost') {
      const message = `The connection was lost before the command ended: ${this.failure}`;
      throw new CommandInterrupted(this.accepted ? 'lost' : 'unanswered', message, soFar());
    }
    const stopped = await stop();
    if (ending === 'full') return { ok: true, output: soFar(), truncated: true };
    if (ending === 'timeout' && this.options.endless && this.accepted) {
      await withTimeout(LAST_OUTPUT_MS, this.closed.promise);
      return { ok: true, output: soFar(), truncated: this.output.truncated, stopped: true };
    }
    const cause =
      ending === 'timeout' ? `timed out after ${(this.options.timeoutMs ?? 0) / 1000} s` : 'was cancelled';
    const fate = stopped ? 'It was stopped.' : 'It may still be running.';
    throw new CommandInterrupted(ending, `The command ${cause}. ${fate}`, soFar());
  }

  private async sendAndWait(command: string): Promise<Ending> {
    const { signal, timeoutMs, write, onStart } = this.options;
    const { client, lost } = this.connection;
    signal.throwIfAborted();
    const onCancel = (): void => this.ending.resolve('cancelled');
    const onLost = (): void => this.lose(lost.reason);
    signal.addEventListener('abort', onCancel);
    lost.addEventListener('abort', onLost);
    // A read can move to a new connection. A write cannot, so it waits for as long as it may.
    if (!write) this.endAfter(ACCEPT_MS, 'lost');
    onStart?.(() => trimTruncatedOutput(this.output.soFar()));
    try {
      client.exec(command, (error, channel) => (error ? this.lose(error) : this.listen(channel)));
    } catch (error) {
      this.lose(error);
    }
    const ending = await (timeoutMs === undefined
      ? this.ending.promise
      : withTimeout(timeoutMs, this.ending.promise));
    clearTimeout(this.timer);
    signal.removeEventListener('abort', onCancel);
    lost.removeEventListener('abort', onLost);
    return ending ?? 'timeout';
  }

  private listen(channel: ClientChannel): void {
    this.accepted = true;
    this.failure = 'no exit status came';
    clearTimeout(this.timer);
    if (this.options.endless) this.endAfter(STOP_ENDLESS_AFTER_MS, 'timeout');
    channel.on('error', (error: Error) => this.lose(error));
    channel.on('data', (bytes: Buffer) => this.receive('stdout', bytes));
    channel.on('end', () => {
      this.outputEnded = !this.connection.lost.aborted;
    });
    channel.on('exit', (code: number | null, signal?: string) => {
      this.exit = { code, signal };
      this.endAfter(LINGER_MS, 'timeout');
    });
    channel.on('close', () => {
      this.closed.resolve();
      setImmediate(this.ending.resolve, 'closed');
    });
    if (this.options.input) channel.write(this.options.input);
    if (this.askpass) {
      this.askpass.serve(channel, (line) => this.receive('stderr', Buffer.from(`${line}\n`)));
    } else {
      channel.stderr.on('data', (bytes: Buffer) => this.receive('stderr', bytes));
      channel.end();
    }
  }

  private receive(stream: 'stdout' | 'stderr', bytes: Buffer): void {
    if (stream === 'stdout' || !this.options.stdoutOnly) this.output.add(stream, bytes);
    if (this.exit) this.timer?.refresh();
    if (this.output.truncated && !this.options.write) this.ending.resolve('full');
  }

  /** Waits for one turn of the event loop, so that data that has already arrived is read first. */
  private lose(cause: unknown): void {
    this.failure = messageOf(cause);
    setImmediate(this.ending.resolve, 'lost');
  }

  private endAfter(delayMs: number, ending: Ending): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.ending.resolve, delayMs, ending).unref();
  }

  private result({ code, signal }: NonNullable<Execution['exit']>): CommandResult {
    const printed = this.output.finish();
    const truncated = this.output.truncated || !this.outputEnded;
    const output = truncated || code === null ? trimTruncatedOutput(printed) : printed;
    if (code === null) return { ok: false, output: `${output}\n[Ended by ${signal}]`, truncated };
    return { ok: code === 0, output, exitCode: code, truncated };
  }
}
