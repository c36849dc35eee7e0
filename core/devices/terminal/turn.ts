import type { Cli } from '../../platforms/types/cli';
import { echoLength } from './echo';
import { type LineStream, RECENT_LINES, type ScreenMatch } from './line-stream';
import { outputReportsError } from './output-errors';
import { LOG_LINE, POSSIBLE_QUESTION, QUESTION, QUIET_MS, SHELL_PROMPT, TEXT_ENTRY } from './patterns';
import { type ShownPrompt, trailingPrompts } from './prompts';
import { MAX_TAIL } from './screen';

export interface DeviceReply {
  /**
   * The state of the device. `shell` means that it has left its own command line, and `overflow` that it is
   * still printing.
   */
  end: 'prompt' | 'question' | 'shell' | 'overflow';
  output: string;
  /** The device reported an error. */
  failed: boolean;
  truncated: boolean;
  question?: string;
  /** It would never have ended, so Ctrl-C was pressed. */
  stopped?: boolean;
}

/** What has been learnt about the device in earlier turns. */
export interface LearnedDeviceState {
  readonly cli: Cli;
  readonly prompt: string;
  readonly inSubmode: boolean;
  readonly pages: boolean;
  readonly echoes: boolean | undefined;
  isOwn(prompt: string): boolean;
  hostOf(prompt: string): string;
}

type Event = DeviceReply['end'] | 'pager' | 'live-view' | 'probe';

/** Reads the screen after one line has been typed: whether the reply has ended, and what it was. */
export class Turn {
  /** The line at which Enter was pressed to test a prompt. The real prompt will then appear twice. */
  private probedAt: number | undefined;

  constructor(
    private readonly wire: LineStream,
    private readonly known: LearnedDeviceState,
    readonly typed: string,
    /** The line only prints. */
    private readonly display: boolean,
  ) {}

  get probed(): boolean {
    return this.probedAt !== undefined;
  }

  set probed(pressed: boolean) {
    this.probedAt = pressed ? this.prompts[0]?.index : undefined;
  }

  get echoLength(): number {
    return echoLength(this.wire.lines, this.typed, (line) => this.isFiller(line));
  }

  get prompts(): ShownPrompt[] {
    const { cli } = this.known;
    return trailingPrompts(this.wire, (line) => cli.prompt.test(line), cli.abovePrompt);
  }

  /** The prompt follows output that did not end its last line. */
  get isGlued(): boolean {
    const [last] = this.prompts;
    return this.wire.tail.endsWith(this.known.prompt) && !(last && this.known.isOwn(last.text));
  }

  look(): ScreenMatch<Event> | undefined {
    const { tail, lines, overflowAt } = this.wire;
    const { cli, pages } = this.known;
    if (this.display && overflowAt !== undefined) return { what: 'overflow', quietMs: 0 };
    if (cli.pager.test(tail)) {
      // An Enter that was already sent will advance this pager, so no space must be sent after it.
      return { what: 'pager', quietMs: pages && !this.probed ? 0 : QUIET_MS.likely };
    }
    if (cli.liveView?.test(tail)) return { what: 'live-view', quietMs: 0 };
    const [last, previous] = this.prompts;
    if (last && this.known.isOwn(last.text)) {
      return this.atOwnPrompt(last, previous && this.known.isOwn(previous.text) ? previous : undefined);
    }
    if (this.isGlued) return { what: 'prompt', quietMs: QUIET_MS.doubtful };
    const question = this.atQuestion();
    if (question || last?.index !== lines.length) return question ?? this.atUnknown();
    return this.atOtherPrompt(last, previous);
  }

  /** The whole lines that have come, while the reply is still on its way. */
  get outputSoFar(): string {
    return this.wire.lines.slice(this.echoLength, this.wire.overflowAt).join('\n');
  }

  reply(end: DeviceReply['end']): DeviceReply {
    const { overflowAt, tail } = this.wire;
    const { cli } = this.known;
    const shown = end === 'prompt' ? this.beforePrompt() : [...this.wire.lines, tail];
    const kept = shown.slice(this.echoLength, overflowAt);
    const lines = kept.slice(
      0,
      kept.findLastIndex((line) => line !== '' && !cli.abovePrompt?.test(line)) + 1,
    );
    const situation = { command: this.typed, display: this.display, configuring: this.known.inSubmode };
    return {
      end,
      output: lines.join('\n').replace(/^\n+/, ''),
      failed: outputReportsError(cli, shown.slice(this.echoLength), situation),
      truncated: overflowAt !== undefined,
      question: end === 'question' ? this.lastLine() : undefined,
    };
  }

  private atOwnPrompt(last: ShownPrompt, previous: ShownPrompt | undefined): ScreenMatch<Event> | undefined {
    const { lines, tail } = this.wire;
    const { cli, echoes } = this.known;
    // A prompt with a line break after it is output, unless a log message caused the break.
    const buried = last.index < lines.length;
    if (buried && (tail !== '' || !lines.slice(last.index).some((line) => LOG_LINE.test(line))))
      return undefined;
    if (this.probed && !previous) return { what: 'prompt', quietMs: QUIET_MS.doubtful };
    if (this.probed) {
      // Output that has held the prompt once may hold it twice in a row.
      const atFirstTry = previous?.index === this.probedAt || cli.repaints;
      return { what: 'prompt', quietMs: atFirstTry ? QUIET_MS.instant : QUIET_MS.likely };
    }

    const echo = this.echoLength;
    const recent = lines.slice(Math.max(echo, last.index - RECENT_LINES), last.index);
    const printed = recent.filter((line) => !this.isFiller(line));
    // Until the echo has come, a prompt may be an old one, painted again after a log message.
    const early = this.typed !== '' && echo === 0 && echoes !== false;
    if (early && printed.every((line) => LOG_LINE.test(line))) {
      return { what: 'prompt', quietMs: echoes ? QUIET_MS.doubtful : QUIET_MS.likely };
    }
    if (printed.length === 0 && cli.repaints && !this.display)
      return { what: 'prompt', quietMs: QUIET_MS.brief };
    // Output can contain the prompt's text, but only the real prompt appears again when Enter is pressed.
    if (this.display) return { what: 'probe', quietMs: 0 };
    return { what: 'prompt', quietMs: printed.length > 0 || buried ? QUIET_MS.brief : 0 };
  }

  /** Another host's prompt is most often a line of output, but someone may have renamed the device. */
  private atOtherPrompt(
    last: ShownPrompt,
    previous: ShownPrompt | undefined,
  ): ScreenMatch<Event> | undefined {
    if (!this.display) return { what: 'prompt', quietMs: QUIET_MS.doubtful };
    if (!this.probed) return { what: 'probe', quietMs: QUIET_MS.likely };
    const repeated = previous && this.known.hostOf(previous.text) === this.known.hostOf(last.text);
    return repeated ? { what: 'prompt', quietMs: QUIET_MS.likely } : undefined;
  }

  private atQuestion(): ScreenMatch<Event> | undefined {
    const asked = this.lastLine();
    if (!(QUESTION.test(asked) || TEXT_ENTRY.test(asked)) || this.isEcho(asked)) return undefined;
    // Most devices wait on the question's own line. RouterOS waits on the next.
    const waiting = this.wire.tail !== '' || this.known.cli.oneKeyQuestion?.test(asked);
    return { what: 'question', quietMs: waiting && !this.display ? QUIET_MS.likely : QUIET_MS.doubtful };
  }

  private atUnknown(): ScreenMatch<Event> | undefined {
    const { tail } = this.wire;
    if (this.display || this.isEcho(tail)) return undefined;
    if (SHELL_PROMPT.test(tail) && !/\d%$/.test(tail)) return { what: 'shell', quietMs: QUIET_MS.doubtful };
    return POSSIBLE_QUESTION.test(tail) ? { what: 'question', quietMs: QUIET_MS.doubtful } : undefined;
  }

  private beforePrompt(): string[] {
    const { lines, tail } = this.wire;
    if (this.isGlued) return [...lines, tail.slice(0, -this.known.prompt.length)];
    const prompts = this.prompts;
    if (this.known.cli.repaints) {
      return lines.slice(0, prompts.findLast(({ text }) => text === prompts[0]?.text)?.index);
    }
    return lines.slice(0, prompts.slice(0, this.probed ? 2 : 1).at(-1)?.index);
  }

  private lastLine(): string {
    const recent = [...this.wire.lines.slice(-RECENT_LINES), this.wire.tail];
    return (recent.findLast((line) => line !== '' && !LOG_LINE.test(line)) ?? '').slice(-MAX_TAIL).trim();
  }

  private isEcho(text: string): boolean {
    return this.wire.lines.length <= 1 && this.typed.includes(text.trim());
  }

  private isFiller(line: string): boolean {
    return line === '' || (this.known.cli.abovePrompt?.test(line) ?? false) || this.known.isOwn(line);
  }
}
