import type { Duplex } from 'node:stream';
import { Screen } from './screen';

/** How far back from the end a prompt is looked for. */
export const RECENT_LINES = 40;
const DEFAULT_LIMIT = 256 * 1024;

/** What the screen seems to show. It is accepted once the device has been silent for `quietMs`. */
export interface ScreenMatch<T> {
  what: T;
  quietMs: number;
}

/** The device did not come back to a prompt. What was sent may or may not have taken effect. */
export class TerminalError extends Error {
  override readonly name = 'TerminalError';

  constructor(
    readonly reason: 'timeout' | 'cancelled' | 'closed',
    message: string,
    public partialOutput: string,
  ) {
    super(message);
  }
}

/** A stream seen as lines, in bounded memory, and a way to wait for something to appear in them. */
export class LineStream {
  /** The lines since `begin`. Past the limit, only the most recent are added to those kept. */
  lines: string[] = [];
  /** How many lines fitted, once the limit is passed. */
  overflowAt: number | undefined;
  closed = false;
  private room = DEFAULT_LIMIT;
  private onChange: (() => void) | undefined;
  private readonly screen = new Screen((line) => this.keep(line));

  constructor(private readonly stream: Duplex) {
    stream.on('data', (chunk: Buffer | string) => {
      this.screen.write(Buffer.from(chunk));
      this.onChange?.();
    });
    for (const event of ['end', 'close', 'error']) stream.on(event, () => this.markClosed());
  }

  get tail(): string {
    return this.screen.tail;
  }

  /** Forgets the lines that have been shown, and types. */
  begin(keys: string, { limit = DEFAULT_LIMIT, keepTail = false } = {}): void {
    this.lines = [];
    this.overflowAt = undefined;
    this.room = limit;
    if (!keepTail) this.screen.clearLine();
    this.press(keys);
  }

  press(keys: string): void {
    if (keys !== '' && !this.closed) this.stream.write(keys);
  }

  expectPager(pattern: RegExp): void {
    this.screen.pager = pattern;
  }

  answerPager(key: string): void {
    this.screen.removePager();
    this.press(key);
  }

  close(): void {
    if (!this.closed) this.stream.end();
    this.stream.destroy();
    this.markClosed();
  }

  /** Checks the screen now and after every packet. A match that needs silence is dropped when more data arrives. */
  until<T>(look: () => ScreenMatch<T> | undefined, signal: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      let immediate: NodeJS.Immediate | undefined;
      const stopTimers = (): void => {
        clearTimeout(timer);
        clearImmediate(immediate);
      };
      const finish = (settle: () => void): void => {
        stopTimers();
        this.onChange = undefined;
        signal.removeEventListener('abort', check);
        settle();
      };
      const check = (): void => {
        stopTimers();
        const sighting = signal.aborted ? undefined : look();
        if (sighting?.quietMs === 0) finish(() => resolve(sighting.what));
        else if (signal.aborted || this.closed) finish(() => reject(this.failure(signal)));
        else if (sighting) {
          // The silence may only mean that this process was busy, so waiting packets are read before the
          // match is accepted.
          timer = setTimeout(() => {
            immediate = setImmediate(finish, () => resolve(sighting.what));
          }, sighting.quietMs);
        }
      };
      this.onChange = check;
      signal.addEventListener('abort', check);
      check();
    });
  }

  private failure(signal: AbortSignal): TerminalError {
    const shown = [...this.lines.slice(0, this.overflowAt), this.tail].join('\n').trimStart();
    if (!signal.aborted) return new TerminalError('closed', 'The device closed the session', shown);
    if (signal.reason?.name !== 'TimeoutError') return new TerminalError('cancelled', 'Cancelled', shown);
    return new TerminalError('timeout', 'Timed out waiting for the prompt', shown);
  }

  private keep(line: string): void {
    this.lines.push(line);
    if (this.overflowAt === undefined) {
      this.room -= Buffer.byteLength(line) + 1;
      if (this.room < 0) this.overflowAt = this.lines.length;
    } else if (this.lines.length > this.overflowAt + 2 * RECENT_LINES) {
      this.lines.splice(this.overflowAt, RECENT_LINES);
    }
  }

  private markClosed(): void {
    this.closed = true;
    this.onChange?.();
  }
}
