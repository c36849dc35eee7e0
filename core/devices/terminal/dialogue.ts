import type { Cli } from '../platforms/types';
import { echoLength } from './echo';
import {
  CTRL_C,
  LOG_LINE,
  MORE_THAN_DISPLAY,
  POSSIBLE_QUESTION,
  QUESTION,
  QUIET_MS,
  SHELL_PROMPT,
  TEXT_ENTRY,
} from './patterns';
import { type ShownPrompt, trailingPrompts } from './prompts';
import { type Sighting, TerminalError, type Wire } from './wire';

/** Room for the echo and the prompt, which are not output. */
const OVERHEAD_BYTES = 16 * 1024;

export interface Limits {
  signal: AbortSignal;
  maxBytes?: number;
}

export interface Reply {
  /** Where the device stands. `shell`: it has left its own command line. `overflow`: it is still printing. */
  end: 'prompt' | 'question' | 'shell' | 'overflow';
  output: string;
  /** The device reported an error. */
  failed: boolean;
  truncated: boolean;
  question?: string;
}

interface Turn {
  typed: string;
  display: boolean;
  /** Enter was pressed to test a prompt, so the real one will appear twice. */
  probed: boolean;
}

type Event = Reply['end'] | 'pager' | 'live-view' | 'probe';

/** Types one line at a time and reads to the end of its reply. */
export class Dialogue {
  /** False once a prompt had to be taken on trust, so that stray output may follow. */
  inStep = true;
  /** False once the device has agreed not to page. Text that looks like a pager is then doubted. */
  pages = true;
  private echoes = true;

  constructor(
    private readonly wire: Wire,
    readonly cli: Cli,
    readonly enter: string,
    public prompt: string,
  ) {}

  get inSubmode(): boolean {
    return this.cli.submode?.prompt.test(this.prompt) ?? false;
  }

  say(line: string, limits: Limits): Promise<Reply> {
    const display = this.cli.display.test(line) && !MORE_THAN_DISPLAY.test(line);
    return this.exchange(line + this.enter, { typed: line, display, probed: false }, limits);
  }

  answer(question: string, text: string, limits: Limits): Promise<Reply> {
    const oneKey = text !== '' && this.cli.oneKeyQuestion?.test(question);
    const typed = oneKey ? text.slice(0, 1) : text;
    return this.exchange(
      oneKey ? typed : typed + this.enter,
      { typed, display: false, probed: false },
      limits,
    );
  }

  /** Neither the secret nor any echo of it is kept, even in an error. */
  async answerSecret(secret: string, limits: Limits): Promise<void> {
    try {
      await this.exchange(secret + this.enter, { typed: '', display: false, probed: false }, limits);
    } catch (error) {
      if (error instanceof TerminalError) error.partialOutput = '';
      throw error;
    }
  }

  /** Presses Ctrl-C, and tells whether that soon led back to a prompt. */
  async interrupt(): Promise<boolean> {
    try {
      const turn = { typed: '', display: false, probed: false };
      const reply = await this.exchange(CTRL_C, turn, { signal: AbortSignal.timeout(1000) });
      return reply.end === 'prompt';
    } catch (error) {
      if (error instanceof TerminalError) return false;
      throw error;
    }
  }

  private async exchange(keys: string, turn: Turn, { signal, maxBytes }: Limits): Promise<Reply> {
    if (signal.aborted) await this.wire.until(() => undefined, signal);
    this.wire.begin(keys, maxBytes === undefined ? undefined : maxBytes + OVERHEAD_BYTES);
    for (;;) {
      const event = await this.wire.until(() => this.look(turn), signal);
      if (event === 'probe') {
        turn.probed = true;
        this.wire.press(this.enter);
      } else if (event === 'pager' || event === 'live-view') {
        turn.probed = false; // The pager took that Enter.
        this.pages = true;
        this.wire.answerPager(event === 'pager' ? ' ' : 'q');
      } else {
        return this.reply(event, turn);
      }
    }
  }

  private look(turn: Turn): Sighting<Event> | undefined {
    const { tail, lines, overflowAt } = this.wire;
    if (turn.display && overflowAt !== undefined) return { what: 'overflow', quietMs: 0 };
    if (this.cli.pager.test(tail)) return { what: 'pager', quietMs: this.pages ? 0 : QUIET_MS.likely };
    if (this.cli.liveView?.test(tail)) return { what: 'live-view', quietMs: 0 };
    const prompts = this.prompts();
    const [last] = prompts;
    if (last && this.isOwn(last.text)) return this.atOwnPrompt(turn, last, prompts.length);
    if (QUESTION.test(tail) || (tail === '' && TEXT_ENTRY.test(lines.at(-1) ?? ''))) {
      return { what: 'question', quietMs: turn.display ? QUIET_MS.doubtful : QUIET_MS.likely };
    }
    if (last?.index === lines.length) return this.atOtherPrompt(turn, last.text, prompts);
    if (tail.endsWith(this.prompt)) return { what: 'prompt', quietMs: QUIET_MS.doubtful };
    if (turn.display) return undefined;
    if (SHELL_PROMPT.test(tail) && !/\d%$/.test(tail)) return { what: 'shell', quietMs: QUIET_MS.doubtful };
    return POSSIBLE_QUESTION.test(tail) ? { what: 'question', quietMs: QUIET_MS.doubtful } : undefined;
  }

  private atOwnPrompt(turn: Turn, last: ShownPrompt, count: number): Sighting<Event> | undefined {
    const { lines, tail } = this.wire;
    const buried = last.index < lines.length;
    // A prompt with a line break after it is output, unless a log message caused the break.
    if (buried && !lines.slice(last.index).some((line) => LOG_LINE.test(line))) return undefined;
    if (buried && tail !== '') return undefined;
    if (turn.probed) return { what: 'prompt', quietMs: count > 1 ? 0 : QUIET_MS.doubtful };

    const echo = this.echoLength(turn);
    const printed = lines.slice(echo, last.index).some((line) => !this.isFiller(line));
    // Output can hold the very prompt, but only the real one comes again when Enter is pressed.
    if (printed && turn.display) return { what: 'probe', quietMs: 0 };
    if (printed || turn.typed === '') return { what: 'prompt', quietMs: 0 };
    if (echo === 0 && this.echoes) return { what: 'prompt', quietMs: QUIET_MS.likely };
    if (turn.display && !this.cli.repaints) return { what: 'probe', quietMs: 0 };
    return { what: 'prompt', quietMs: this.cli.repaints ? QUIET_MS.brief : 0 };
  }

  /** Another host's prompt is most often a line of output, but the device may have been renamed. */
  private atOtherPrompt(turn: Turn, text: string, prompts: ShownPrompt[]): Sighting<Event> | undefined {
    if (!turn.display) {
      const named = turn.typed.split(/[\s="]+/).includes(this.hostOf(text));
      return { what: 'prompt', quietMs: named ? QUIET_MS.brief : QUIET_MS.doubtful };
    }
    if (!turn.probed) return { what: 'probe', quietMs: QUIET_MS.likely };
    const repeated = prompts[1] && this.hostOf(prompts[1].text) === this.hostOf(text);
    return repeated ? { what: 'prompt', quietMs: 0 } : undefined;
  }

  private reply(end: Reply['end'], turn: Turn): Reply {
    const { overflowAt, tail } = this.wire;
    const echo = this.echoLength(turn);
    if (turn.typed.length > 1) this.echoes = echo > 0;
    const shown = end === 'prompt' ? this.takePrompt(turn) : [...this.wire.lines, tail];
    const lines = shown.slice(echo, overflowAt);
    while (lines.length > 0 && (lines.at(-1) === '' || this.cli.abovePrompt?.test(lines.at(-1) ?? '')))
      lines.pop();
    const written = lines.filter((line) => line !== '');
    // What a display command prints further down, such as a log, may quote errors.
    const verdict = turn.display ? written.slice(0, 3) : written;
    return {
      end,
      output: lines.join('\n').replace(/^\n+/, ''),
      failed: verdict.some((line) => this.cli.error.test(line)),
      truncated: overflowAt !== undefined,
      question: end === 'question' ? written.at(-1)?.trim() : undefined,
    };
  }

  /** Learns the prompt that ended a reply, and returns the lines before it. */
  private takePrompt(turn: Turn): string[] {
    const { lines, tail } = this.wire;
    const [last, previous] = this.prompts();
    if (!last || (tail !== this.prompt && tail.endsWith(this.prompt) && !this.isOwn(tail))) {
      return [...lines, tail.slice(0, -this.prompt.length)];
    }
    if (turn.probed && !previous) this.inStep = false;
    this.prompt = last.text;
    return lines.slice(0, turn.probed && previous ? previous.index : last.index);
  }

  hostOf(prompt: string): string {
    return this.cli.prompt.exec(prompt)?.groups?.host ?? '';
  }

  /** In a submode, IOS shortens the host name and VRP adds the view to it. */
  private isOwn(prompt: string): boolean {
    const [shown, known] = [this.hostOf(prompt), this.hostOf(this.prompt)];
    if (shown === known) return true;
    if (shown === '' || !(this.inSubmode || this.cli.submode?.prompt.test(prompt))) return false;
    return shown.startsWith(known) || known.startsWith(shown) || shown.startsWith(`${known.split('-')[0]}-`);
  }

  private isFiller(line: string): boolean {
    return line === '' || (this.cli.abovePrompt?.test(line) ?? false) || this.isOwn(line);
  }

  private prompts(): ShownPrompt[] {
    return trailingPrompts(this.wire, (line) => this.cli.prompt.test(line), this.cli.abovePrompt);
  }

  private echoLength(turn: Turn): number {
    return echoLength(this.wire.lines, turn.typed, (line) => this.isFiller(line));
  }
}
