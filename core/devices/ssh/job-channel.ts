import { randomBytes } from 'node:crypto';
import type { ClientChannel } from 'ssh2';
import { messageOf } from '../../common/errors';
import { withResolvers, withTimeout } from '../../common/waiting';
import { trimTruncatedOutput } from '../truncated-output';
import type { SshConnection } from './connection';
import { encoded } from './login-shell';
import { Output } from './output';
import type { Askpass } from './sudo';

const CLOSE_MS = 2000;
/** Longer than any line that the script sends to Nocturne. */
const MAX_EVENT_BYTES = 200;

export type JobEnding =
  | { kind: 'exit'; status: number; whole: boolean }
  /** `killed`: its processes are gone and left no status. `no-folder`: nothing was started. */
  | { kind: 'killed' | 'missing' | 'no-folder' }
  | { kind: 'lost'; cause: string };

/** One exec channel on which a script of `job-scripts.ts` reports a job's output and its end. */
export class JobChannel {
  /** The marker is new for each channel, so that command output cannot be mistaken for a line of the script. */
  readonly mark = `nocturne-${randomBytes(8).toString('hex')}`;
  private readonly finding = withResolvers<void>();
  private readonly ending = withResolvers<JobEnding>();
  private readonly closing = withResolvers<true>();
  /** The job exists on the host, and no longer depends on this connection. */
  readonly found = this.finding.promise;
  readonly ended = this.ending.promise;
  private readonly output: Output;
  private channel: ClientChannel | undefined;
  /** The bytes of the unfinished line, stored as one character for each byte. */
  private unfinished = '';

  constructor(
    private readonly connection: SshConnection,
    maxBytes: number,
    private readonly askpass?: Askpass,
  ) {
    this.output = new Output(maxBytes);
  }

  open(request: string, script: string): void {
    const { client, lost } = this.connection;
    const onLost = (): void => this.lose(lost.reason);
    lost.addEventListener('abort', onLost);
    void this.ended.then(() => lost.removeEventListener('abort', onLost));
    try {
      client.exec(request, (error, channel) => (error ? this.lose(error) : this.listen(channel, script)));
    } catch (error) {
      this.lose(error);
    }
  }

  outputSoFar(): string {
    return trimTruncatedOutput(this.output.soFar());
  }

  /** All of the output if the host kept it `whole`, and else its whole lines. */
  finalOutput(whole: boolean): { output: string; truncated: boolean } {
    const truncated = !whole || this.output.truncated;
    return { output: truncated ? this.outputSoFar() : this.output.finish(), truncated };
  }

  /** Tells the script to remove the job's folder. Returns whether the channel then closed cleanly. */
  async removeFolder(): Promise<boolean> {
    if (this.channel?.writable) this.channel.end('remove\n');
    return (await withTimeout(CLOSE_MS, this.closing.promise)) ?? false;
  }

  private listen(channel: ClientChannel, script: string): void {
    this.channel = channel;
    channel.on('error', (error: Error) => this.lose(error));
    channel.on('data', (bytes: Buffer) => this.receive(bytes));
    channel.stderr.resume();
    channel.on('close', () => {
      this.closing.resolve(true);
      this.lose('the host closed the channel');
    });
    channel.write(`${encoded(script)}\n`);
  }

  private receive(bytes: Buffer): void {
    const keep = (text: string): void => this.output.add('stdout', Buffer.from(text, 'latin1'));
    const lines = (this.unfinished + bytes.toString('latin1')).split('\n');
    const last = lines.pop() ?? '';
    for (const line of lines) {
      const [printed = '', event] = line.split(`${this.mark} `);
      keep(event === undefined ? `${printed}\n` : printed);
      if (event !== undefined) this.handle(event.split(' '));
    }
    keep(last.slice(0, -MAX_EVENT_BYTES));
    this.unfinished = last.slice(-MAX_EVENT_BYTES);
  }

  private handle([event, detail = '', copy]: string[]): void {
    if (event === 'found') this.finding.resolve();
    if (event === 'sudo') void this.answerSudo(detail);
    // While it is still `open`, all that the command itself printed is there.
    if (event === 'exit') this.ending.resolve({ kind: event, status: Number(detail), whole: copy !== 'cut' });
    if (event === 'killed' || event === 'missing' || event === 'no-folder')
      this.ending.resolve({ kind: event });
  }

  /** An empty line ends that sudo. A request that gets no answer waits for the next connection. */
  private async answerSudo(sudoPid: string): Promise<void> {
    const [password] = ((await this.askpass?.passwordFor(sudoPid)) ?? '').split('\n');
    if (this.channel?.writable && !this.askpass?.isFinished) this.channel.write(`${password}\n`);
  }

  /** Waits for one turn of the event loop, so that data that has already arrived is read first. */
  private lose(cause: unknown): void {
    setImmediate(this.ending.resolve, { kind: 'lost', cause: messageOf(cause) });
  }
}
