import { Refusal } from '../../core/common/errors';
import type { RedactionStream } from '../../core/redact';
import type { Db } from '../../core/store/db';
import type { Mirror, ScreenLine } from './mirror';
import type { Pane } from './pane';
import { joinWrappedLines, type Redact, redactLines } from './redacted';

const MAX_RECORD = 64 * 1024 * 1024;
/** Output is paused while this much is unsaved. */
const MAX_UNSAVED = 128 * 1024;
/** The most lines that are held back, to wait for the end of a wrapped line or to see whether a line is a password. */
const MAX_HELD_LINES = 200;
const LAST_LINES = 100;
/** The number of earlier rows that are used as context to redact the last lines. */
const CONTEXT_ROWS = 400;

const note = (text: string): ScreenLine => ({ text: `[${text}]`, row: 0, full: false });

/**
 * Stores what a terminal shows, as redacted lines. It never receives keys, so input without an echo is not recorded.
 */
export class Recorder {
  private readonly mirror: Mirror;
  private lines: ScreenLine[] = [];
  private unsaved = 0;
  private total = 0;
  private saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly db: Db,
    private readonly terminalId: number,
    private readonly pane: Pane,
    private readonly stream: RedactionStream,
    private readonly redact: Redact,
  ) {
    this.mirror = pane.mirror;
    this.mirror.onLine((line) => this.add(line));
  }

  /** A full-screen program prints no lines, so its screen is recorded whenever the user presses Enter. */
  keepFullScreen(): void {
    if (!this.mirror.isFullScreen) return;
    for (const line of [note('Full screen'), ...this.mirror.lines(), note('End of the screen')])
      this.add(line);
  }

  /** Awaited between chunks of output, so that a terminal never continues without being recorded. */
  async keepUp(): Promise<void> {
    if (this.total > MAX_RECORD) throw new Refusal('too-large', 'Its record reached the limit of 64 MiB');
    if (this.unsaved > MAX_UNSAVED) await this.save();
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      if (this.unsaved === 0 && this.lines.length === 0) return;
      const undecided = this.lines.findIndex(({ text }) => this.pane.typedAhead.isUndecided(text));
      const decided = undecided < 0 ? this.lines : this.lines.slice(0, undecided);
      const ended = decided.findLastIndex(({ full }) => !full) + 1;
      await this.store(await this.take(Math.max(ended, this.lines.length - MAX_HELD_LINES)));
      const last = await redactLines(this.mirror.lines(this.mirror.cursorRow - CONTEXT_ROWS), this.redact);
      await this.db.run`
        update terminals set last_lines = ${last.slice(-LAST_LINES).join('\n')} where id = ${this.terminalId}`;
    });
  }

  end(): Promise<void> {
    return this.inTurn(async () => {
      this.keepFullScreen();
      if (!this.mirror.isFullScreen) this.add(this.mirror.cursorLine());
      await this.store((await this.take(this.lines.length)) + this.stream.end());
      await this.db.run`update terminals set last_lines = null where id = ${this.terminalId}`;
    });
  }

  private add(line: ScreenLine): void {
    if (this.total > MAX_RECORD) return;
    this.lines.push({ ...line, text: this.pane.secretOutput.hide([line.text]).join() });
    this.unsaved += line.text.length + 1;
    this.total += line.text.length + 1;
  }

  private async take(count: number): Promise<string> {
    this.unsaved = 0;
    const mended = await joinWrappedLines(
      this.lines.splice(0, count).map((line) => ({ ...line, text: this.pane.typedAhead.hide(line.text) })),
      this.redact,
    );
    return this.stream.write(mended.map((text) => `${text}\n`).join(''));
  }

  private async store(text: string): Promise<void> {
    if (text.trim() === '') return;
    // The stream does not know of a credential that was stored after the terminal opened.
    const redacted = await this.redact(text);
    await this.db
      .run`insert into terminal_records (terminal_id, text) values (${this.terminalId}, ${redacted})`;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.saving = this.saving.then(work, work);
    return this.saving;
  }
}
