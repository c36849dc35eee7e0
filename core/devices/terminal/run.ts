import { trimTruncatedOutput } from '../truncated-output';
import type { Dialogue } from './dialogue';
import { LEFT_BEHIND, promptShowsUncommitted, returnHome } from './home';
import { TerminalError } from './line-stream';
import { findUntypable } from './non-ascii';
import { QUESTION } from './patterns';
import type { CommandLine } from './script';
import type { DeviceReply } from './turn';

const CLEAN_UP_MS = 10_000;

export interface RunResult {
  ok: boolean;
  output: string;
  truncated: boolean;
  /** What the device asked. It was not answered. */
  question?: string;
  /** A line would never have ended by itself, and was stopped after a few seconds. */
  stopped?: boolean;
}

/** One command of one or more lines, from its first line to the way back to the home prompt. */
export class CommandRun {
  /** The device was left at a prompt outside any submode. */
  atPrompt = false;
  /** Ctrl-C was pressed, after which stray output may follow. */
  interrupted = false;
  private justCommitted = false;
  /** The prompt has shown uncommitted changes, and no line has committed or discarded them. */
  private pending = false;
  private readonly shown: string[] = [];
  private readonly notices: string[] = [];
  private sent = 0;
  private room: number;
  private truncated = false;
  private stopped: true | undefined;

  constructor(
    private readonly dialogue: Dialogue,
    private readonly lines: CommandLine[],
    private readonly signal: AbortSignal,
    maxBytes: number,
    private readonly betweenLines?: () => Promise<void>,
  ) {
    this.room = maxBytes;
  }

  async perform(): Promise<RunResult> {
    try {
      const untypable = await findUntypable(this.dialogue, this.lines, { signal: this.signal });
      if (untypable) return { ok: false, output: `[nocturne] ${untypable}`, truncated: false };
      const reply = await this.sendLines();
      const foreign = this.meetsForeignChanges(reply);
      const problem = foreign
        ? 'Someone else has uncommitted changes, which were left alone.'
        : problemOf(reply);
      if (problem) this.notices.push(problem);
      const unsent = this.lines.slice(this.sent).some((line) => !line.isAnswer);
      if (this.lines.length > 1 && (problem || unsent || reply.failed)) this.notices.push(this.progress());

      const discarded = !foreign && reply.end !== 'shell' && (await this.cleanUp(reply.end !== 'prompt'));
      const ok = !problem && !unsent && !discarded && !reply.failed;
      const { truncated, stopped } = this;
      return { ok, output: this.output(), truncated, question: reply.question, stopped };
    } catch (error) {
      if (error instanceof TerminalError) await this.explain(error);
      throw error;
    }
  }

  /** What the device has printed, while the command still runs. */
  outputSoFar(): string {
    const arriving = wholeLines(`${this.dialogue.current?.outputSoFar ?? ''}\n`);
    return [...this.shown, arriving].filter(Boolean).join('\n');
  }

  /** Returns the reply that ended the run. */
  private async sendLines(): Promise<DeviceReply> {
    let reply: DeviceReply = { end: 'prompt', output: '', failed: false, truncated: false };
    for (const line of this.lines) {
      if (!this.mayFollow(reply, line)) break;
      if (this.sent > 0) await this.betweenLines?.();
      this.sent++;
      this.justCommitted = false;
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
      this.show(reply.truncated ? wholeLines(`${reply.output}\n`) : reply.output);
      this.truncated ||= reply.truncated;
      if (reply.stopped) this.stopped = true;
      this.followCandidate(line, reply);
    }
    return reply;
  }

  private followCandidate(line: CommandLine, reply: DeviceReply): void {
    const { candidate } = this.dialogue.cli;
    if (!candidate || reply.end !== 'prompt') return;
    this.justCommitted = !reply.failed && candidate.commit.test(line.text);
    if (this.justCommitted || line.isAnswer || line.text === candidate.discard) this.pending = false;
    this.pending ||= promptShowsUncommitted(this.dialogue);
  }

  private mayFollow(reply: DeviceReply, line: CommandLine): boolean {
    const { question } = reply;
    if (question !== undefined) {
      // If this is only a pause in the output, the device would later read the answer as a command.
      const certain = QUESTION.test(question) || question.endsWith('?');
      return line.isAnswer && certain && !this.dialogue.cli.candidate?.abandonQuestion?.test(question);
    }
    return reply.end === 'prompt' && !reply.failed && !this.meetsForeignChanges(reply);
  }

  private meetsForeignChanges({ end, output }: DeviceReply): boolean {
    const { inSubmode, cli } = this.dialogue;
    return end === 'prompt' && inSubmode && (cli.candidate?.foreignChanges?.test(output) ?? false);
  }

  /** Tells whether uncommitted changes were given up. It has its own deadline, to work after a timeout. */
  private async cleanUp(busy: boolean): Promise<boolean> {
    const { dialogue } = this;
    let notice =
      dialogue.inSubmode && Array.isArray(dialogue.cli.candidate?.pending) ? LEFT_BEHIND : undefined;
    this.interrupted = busy;
    try {
      if (!busy || (await dialogue.interrupt())) {
        notice = await returnHome(dialogue, this.justCommitted, { signal: AbortSignal.timeout(CLEAN_UP_MS) });
        this.atPrompt = !dialogue.inSubmode;
      }
    } catch (error) {
      // The command's own result is known, and must not be lost with the session.
      if (!(error instanceof TerminalError)) throw error;
    }
    if (this.pending) notice ??= 'Not applied: the changes were not committed.';
    if (notice) this.notices.push(notice);
    return notice !== undefined;
  }

  private async explain(error: TerminalError): Promise<void> {
    this.show(wholeLines(error.partialOutput));
    if (this.lines.length > 1 && this.sent > 0) this.notices.push(this.progress());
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
    // The byte after the limit tells whether the last line is whole.
    const kept = fits ? text : wholeLines(bytes.toString('utf8', 0, this.room + 1));
    if (kept !== '') this.shown.push(kept);
    this.truncated ||= !fits;
    this.room = Math.max(0, this.room - bytes.length - 1);
  }

  private output(): string {
    return [...this.shown, ...this.notices.map((notice) => `[nocturne] ${notice}`)].join('\n');
  }
}

function wholeLines(cutShort: string): string {
  return trimTruncatedOutput(cutShort).trimEnd();
}

function problemOf(reply: DeviceReply): string | undefined {
  if (reply.end === 'question') return 'The device asked a question, which was not answered.';
  if (reply.end === 'shell') return 'The device left its command line, so the session was closed.';
  return undefined;
}
