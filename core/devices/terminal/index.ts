import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../common/errors';
import { storable } from '../../common/text';
import { withDeadline } from '../../common/waiting';
import { definitionOf, isInteractive, type Platform } from '../../platforms';
import { detectPlatform } from './detect';
import type { Dialogue } from './dialogue';
import { LineStream, TerminalError } from './line-stream';
import { clearConsole, reachPrompt } from './login';
import { QUIET_MS } from './patterns';
import { type Access, isPrivileged, prepareSession } from './prepare';
import { CommandRun, type RunResult } from './run';
import { parseCommand } from './script';

export { loginName } from '../login-name';
export { TerminalError } from './line-stream';
export { UnknownPrompt } from './login';
export type { RunResult } from './run';
export { parseCommand } from './script';

const LOGIN_MS = 60_000;
const PING_MS = 5000;

export interface OpenOptions extends Access {
  /** Detected when null. */
  platform: Platform | null;
}

export interface TerminalRunOptions {
  signal: AbortSignal;
  /** For the whole command, however many lines it has. Without it, the command may take any time. */
  timeoutMs?: number;
  maxBytes: number;
  betweenLines?: () => Promise<void>;
  onStart?(outputSoFar: () => string): void;
}

/** A logged-in command line on a network device. It runs one command at a time. */
export class Terminal {
  readonly privileged: boolean;
  private readonly home: string | undefined;
  private busy = false;
  private altered = false;

  private constructor(
    private readonly wire: LineStream,
    readonly platform: Platform,
    /** Absent at a Unix shell, which is only reported: its commands go by SSH exec. */
    private readonly dialogue?: Dialogue,
    /** A console stays logged in after the connection ends. */
    private readonly mustLogOut = false,
  ) {
    this.privileged = dialogue !== undefined && isPrivileged(dialogue);
    this.home = this.position();
  }

  /** Takes over the stream, and closes it on failure. */
  static async open(stream: Duplex, options: OpenOptions): Promise<Terminal> {
    const wire = new LineStream(stream);
    const given = options.platform;
    try {
      const access = { ...options, signal: withDeadline(options.signal, LOGIN_MS) };
      if (access.consoleServer) clearConsole(wire);
      const { prompt, loggedIn } = await reachPrompt(
        wire,
        access,
        given && isInteractive(given) ? definitionOf(given).cli : undefined,
      );
      const platform = given ?? (await detectPlatform(wire, prompt, access));
      if (!isInteractive(platform)) return new Terminal(wire, platform);
      const dialogue = await prepareSession(wire, platform, prompt, access);
      return new Terminal(wire, platform, dialogue, loggedIn && access.consoleServer);
    } catch (error) {
      wire.close();
      throw error;
    }
  }

  /** Whether the session is as it was after login, and so fit for someone else's command. */
  get reusable(): boolean {
    const inStep = this.dialogue?.inStep ?? false;
    return inStep && !this.wire.closed && !this.busy && !this.altered && this.position() === this.home;
  }

  /** Throws a `Refusal` before anything is sent, or a `TerminalError` when the outcome is unknown. */
  async run(command: string, options: TerminalRunOptions): Promise<RunResult> {
    const { signal, timeoutMs, maxBytes, betweenLines } = options;
    const lines = parseCommand(command, { eightBits: true });
    signal.throwIfAborted();
    const dialogue = this.claim();
    this.altered ||= lines.some((line) => dialogue.cli.sessionSetting?.test(line.text));
    const deadline = timeoutMs === undefined ? signal : withDeadline(signal, timeoutMs);
    const run = new CommandRun(dialogue, lines, deadline, maxBytes, betweenLines);
    try {
      options.onStart?.(() => storable(run.outputSoFar()));
      return await run.perform();
    } finally {
      this.busy = false;
      if (!run.atPrompt) this.wire.close();
      else if (run.interrupted) await this.close();
    }
  }

  /** Proves the session alive and at its home prompt, or closes it and throws. */
  async ping(signal: AbortSignal): Promise<void> {
    const dialogue = this.claim();
    try {
      const reply = await dialogue.say('', { signal: withDeadline(signal, PING_MS) });
      if (reply.end !== 'prompt' || this.position() !== this.home) {
        throw new TerminalError('closed', 'The session is no longer at its home prompt', reply.output);
      }
    } catch (error) {
      this.wire.close();
      throw error;
    } finally {
      this.busy = false;
    }
  }

  /** Logs out first, if this session logged in to a console. */
  async close(): Promise<void> {
    const { dialogue } = this;
    if (this.mustLogOut && !this.busy && !this.wire.closed && dialogue?.cli.logOut) {
      this.busy = true;
      this.wire.press(dialogue.cli.logOut + dialogue.enter);
      // What is typed just before a hang-up may be discarded.
      await sleep(QUIET_MS.likely);
    }
    this.wire.close();
  }

  private claim(): Dialogue {
    if (!this.dialogue) throw new Refusal('invalid', 'Commands for a Unix shell are not typed at a terminal');
    if (this.wire.closed) throw new Refusal('unavailable', 'The session is closed. Nothing was sent.');
    if (this.busy) throw new Refusal('conflict', 'The session is running another command');
    this.busy = true;
    return this.dialogue;
  }

  /** The prompt without what changes harmlessly, such as a counter. */
  private position(): string | undefined {
    const { dialogue } = this;
    return dialogue && [dialogue.hostOf(dialogue.prompt), isPrivileged(dialogue), dialogue.inSubmode].join();
  }
}
