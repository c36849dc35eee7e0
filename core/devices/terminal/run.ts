import type { Dialogue, Reply } from './dialogue';
import { LEFT_BEHIND, returnHome } from './home';
import type { Line } from './script';
import { TerminalError } from './wire';

const CLEAN_UP_MS = 10_000;

export interface RunResult {
  ok: boolean;
  output: string;
  truncated: boolean;
  /** What the device asked. It was not answered. */
  question?: string;
}

/** One command of one or more lines, from its first line to the way back to the home prompt. */
export class Run {
  /** False when the device was left anywhere but at a prompt that may be typed at. */
  settled = true;
  private readonly shown: string[] = [];
  private readonly notices: string[] = [];
  private sent = 0;
  private room: number;
  private truncated = false;

  constructor(
    private readonly dialogue: Dialogue,
    private readonly lines: Line[],
    private readonly signal: AbortSignal,
    maxBytes: number,
  ) {
    this.room = maxBytes;
  }

  async perform(): Promise<RunResult> {
    try {
      const reply = await this.sendLines();
      const foreign = this.meetsForeignChanges(reply);
      const problem = foreign
        ? 'Someone else has uncommitted changes, which were left alone.'
        : problemOf(reply);
      if (problem) this.notices.push(problem);
      const unsent = this.lines.slice(this.sent).some((line) => !line.isAnswer);
      if (this.lines.length > 1 && (problem || unsent || reply.failed)) this.notices.push(this.progress());

      let discarded = false;
      if (foreign || reply.end === 'shell') this.settled = false;
      else discarded = await this.cleanUp(reply.end !== 'prompt');
      const ok = !problem && !unsent && !discarded && !reply.failed;
      return { ok, output: this.output(), truncated: this.truncated, question: reply.question };
    } catch (error) {
      if (error instanceof TerminalError) await this.explain(error);
      this.settled = false;
      throw error;
    }
  }

  /** Returns the reply that ended the run. */
  private async sendLines(): Promise<Reply> {
    let reply: Reply = { end: 'prompt', output: '', failed: false, truncated: false };
    for (const line of this.lines) {
      if (!this.mayFollow(reply, line)) break;
      this.sent++;
      const limits = { signal: this.signal, maxBytes: this.room };
      if (!line.isAnswer) {
        if (this.lines.length > 1) this.show(`${this.dialogue.prompt} ${line.text}`);
        reply = await this.dialogue.say(line.text, limits);
      } else if (reply.question !== undefined) {
        reply = await this.dialogue.answer(reply.question, line.text, limits);
      } else {
        this.notices.push(`Line ${line.number} was skipped: the device asked nothing.`);
        continue;
      }
      this.show(reply.output);
      this.truncated ||= reply.truncated;
    }
    return reply;
  }

  private mayFollow(reply: Reply, line: Line): boolean {
    if (reply.question !== undefined) {
      return line.isAnswer && !this.dialogue.cli.candidate?.abandonQuestion?.test(reply.question);
    }
    return reply.end === 'prompt' && !reply.failed && !this.meetsForeignChanges(reply);
  }

  private meetsForeignChanges(reply: Reply): boolean {
    return (
      this.dialogue.inSubmode && (this.dialogue.cli.candidate?.foreignChanges?.test(reply.output) ?? false)
    );
  }

  /** Tells whether uncommitted changes were given up. It has its own deadline, to work after a timeout. */
  private async cleanUp(busy: boolean): Promise<boolean> {
    const { dialogue } = this;
    let notice =
      dialogue.inSubmode && Array.isArray(dialogue.cli.candidate?.pending) ? LEFT_BEHIND : undefined;
    this.settled = false;
    try {
      if (!busy || (await dialogue.interrupt())) {
        notice = await returnHome(dialogue, { signal: AbortSignal.timeout(CLEAN_UP_MS) });
        this.settled = !busy && !dialogue.inSubmode;
      }
    } catch (error) {
      // The command's own result is known, and must not be lost with the session.
      if (!(error instanceof TerminalError)) throw error;
    }
    if (notice) this.notices.push(notice);
    return notice !== undefined;
  }

  private async explain(error: TerminalError): Promise<void> {
    this.show(error.partialOutput);
    if (this.lines.length > 1) this.notices.push(this.progress());
    if (this.dialogue.inSubmode && this.dialogue.cli.candidate) await this.cleanUp(true);
    error.partialOutput = this.output();
  }

  private progress(): string {
    const sent = `Sent up to and including line ${this.lines[this.sent - 1]?.number}.`;
    const next = this.lines[this.sent];
    return next ? `${sent} Not sent: line ${next.number} onwards.` : `${sent} That was the last line.`;
  }

  private show(text: string): void {
    if (text === '') return;
    const bytes = Buffer.from(text);
    const fits = bytes.length <= this.room;
    // In streaming mode the decoder holds back a character that the cut has split.
    const kept = fits ? text : new TextDecoder().decode(bytes.subarray(0, this.room), { stream: true });
    if (kept !== '') this.shown.push(kept);
    this.truncated ||= !fits;
    this.room = Math.max(0, this.room - bytes.length - 1);
  }

  private output(): string {
    return [...this.shown, ...this.notices.map((notice) => `[nocturne] ${notice}`)].join('\n');
  }
}

function problemOf(reply: Reply): string | undefined {
  if (reply.end === 'question') return 'The device asked a question, which was not answered.';
  if (reply.end === 'shell') return 'The device left its command line, so the session was closed.';
  return undefined;
}
