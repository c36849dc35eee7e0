import { withDeadline } from '../../common/waiting';
import type { Cli } from '../../platforms/types/cli';
import { STOP_ENDLESS_AFTER_MS } from '../session';
import { type LineStream, TerminalError } from './line-stream';
import { CTRL_C, MORE_THAN_DISPLAY, QUIET_MS, RENAME } from './patterns';
import { type DeviceReply, type LearnedDeviceState, Turn } from './turn';

/** Room for the echo and the prompt, which are not output. */
const OVERHEAD_BYTES = 16 * 1024;
const INTERRUPT_MS = 1000;
const CANCEL_MS = 10_000;

export interface DialogueLimits {
  signal: AbortSignal;
  maxBytes?: number;
}

/** Types one line at a time, reads to the end of its reply, and remembers how the device behaves. */
export class Dialogue implements LearnedDeviceState {
  /** False once a prompt was accepted without being confirmed, after which stray output may follow. */
  inStep = true;
  /** False once paging has been turned off. Text that looks like a pager is then likely to be output. */
  pages = true;
  echoes: boolean | undefined;
  /** The turn whose reply is being read. */
  current: Turn | undefined;
  private newName: string | undefined;

  constructor(
    private readonly wire: LineStream,
    readonly cli: Cli,
    readonly enter: string,
    public prompt: string,
  ) {
    wire.expectPager(cli.pager);
  }

  get inSubmode(): boolean {
    return this.cli.submode?.prompt.test(this.prompt) ?? false;
  }

  say(line: string, limits: DialogueLimits): Promise<DeviceReply> {
    const display = this.cli.display.test(line) && !MORE_THAN_DISPLAY.test(line);
    if (!display) this.newName = RENAME.exec(line)?.[1] ?? this.newName;
    // An unfinished log message must stay on the screen, or the rest of it would be mistaken for output.
    const keepTail = !this.wire.tail.endsWith(this.prompt);
    const turn = new Turn(this.wire, this, line, display);
    if (this.cli.endless?.test(line)) return this.exchangeBriefly(turn, limits, keepTail);
    return this.exchange(line + this.enter, turn, limits, keepTail);
  }

  answer(question: string, text: string, limits: DialogueLimits): Promise<DeviceReply> {
    const oneKey = text !== '' && this.cli.oneKeyQuestion?.test(question);
    const typed = oneKey ? text.slice(0, 1) : text;
    return this.exchange(
      oneKey ? typed : typed + this.enter,
      new Turn(this.wire, this, typed, false),
      limits,
    );
  }

  /** Neither the secret nor any echo of it is kept, even in an error. */
  async answerSecret(secret: string, limits: DialogueLimits): Promise<void> {
    try {
      await this.exchange(secret + this.enter, new Turn(this.wire, this, '', false), limits);
    } catch (error) {
      if (error instanceof TerminalError) error.partialOutput = '';
      throw error;
    }
  }

  /** Presses Ctrl-C, and tells whether that soon led back to a prompt. */
  async interrupt(): Promise<boolean> {
    try {
      const limits = { signal: AbortSignal.timeout(INTERRUPT_MS) };
      return (await this.exchange(CTRL_C, new Turn(this.wire, this, '', false), limits)).end === 'prompt';
    } catch (error) {
      if (error instanceof TerminalError) return false;
      throw error;
    }
  }

  /** Types text without Enter, cancels it, and tells whether the device showed it unchanged. */
  async echoesIntact(text: string, { signal }: DialogueLimits): Promise<boolean> {
    this.wire.begin(text);
    const intact = await this.wire.until(
      () =>
        this.wire.tail.endsWith(text)
          ? { what: true, quietMs: 0 }
          : { what: false, quietMs: QUIET_MS.doubtful },
      signal,
    );
    await this.exchange(CTRL_C, new Turn(this.wire, this, '', false), {
      signal: withDeadline(signal, CANCEL_MS),
    });
    return intact;
  }

  hostOf(prompt: string): string {
    return this.cli.prompt.exec(prompt)?.groups?.host ?? '';
  }

  /** In a submode, IOS shortens the host name and VRP adds the view to it. */
  isOwn(prompt: string): boolean {
    const [shown, known] = [this.hostOf(prompt), this.hostOf(this.prompt)];
    if (shown === known || shown === this.newName) return true;
    if (shown === '' || !(this.inSubmode || this.cli.submode?.prompt.test(prompt))) return false;
    return shown.startsWith(known) || known.startsWith(shown) || shown.startsWith(`${known.split('-')[0]}-`);
  }

  /** Presses Ctrl-C after a few seconds and reads on, since `ping` prints its totals only then. */
  private async exchangeBriefly(turn: Turn, limits: DialogueLimits, keepTail: boolean): Promise<DeviceReply> {
    let stopped = false;
    const timer = setTimeout(() => {
      stopped = true;
      this.inStep = false;
      this.wire.press(CTRL_C);
    }, STOP_ENDLESS_AFTER_MS);
    const signal = withDeadline(limits.signal, 2 * STOP_ENDLESS_AFTER_MS);
    try {
      const reply = await this.exchange(turn.typed + this.enter, turn, { ...limits, signal }, keepTail);
      return { ...reply, stopped };
    } catch (error) {
      if (!signal.aborted || limits.signal.aborted) throw error;
      return { ...turn.reply('overflow'), stopped };
    } finally {
      clearTimeout(timer);
    }
  }

  private async exchange(
    keys: string,
    turn: Turn,
    { signal, maxBytes }: DialogueLimits,
    keepTail = false,
  ): Promise<DeviceReply> {
    const limit = maxBytes === undefined ? undefined : maxBytes + OVERHEAD_BYTES;
    this.wire.begin(signal.aborted ? '' : keys, { limit, keepTail });
    this.current = turn;
    for (;;) {
      const event = await this.wire.until(() => turn.look(), signal);
      if (event === 'probe') {
        turn.probed = true;
        this.wire.press(this.enter);
      } else if (event === 'pager' || event === 'live-view') {
        turn.probed = false; // The pager took that Enter.
        this.pages = true;
        this.wire.answerPager(event === 'pager' ? ' ' : 'q');
      } else {
        this.current = undefined;
        const reply = turn.reply(event);
        if (event === 'prompt') this.learn(turn);
        return reply;
      }
    }
  }

  private learn(turn: Turn): void {
    const [last, previous] = turn.prompts;
    if (turn.typed.length > 1) this.echoes = turn.echoLength > 0;
    if (turn.isGlued || !last) return;
    if (turn.probed && !previous) this.inStep = false;
    this.prompt = last.text;
  }
}
