import { clearScreenDown, cursorTo, moveCursor } from 'node:readline';
import wrapAnsi from 'wrap-ansi';
import { escapeForTerminal } from '../../../../cli/client';
import { shorten } from '../../../../core/common/text';
import { indent, paint, renderMarkdown } from './markdown';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const WIDEST_PROSE = 110;
const MARGIN = '  ';

type Style = Parameters<typeof paint>[0];

/**
 * All that the chat prints. Replies go to standard output and the rest to standard error, both through
 * `visible`. Below what is final it keeps a live part: the block that is being written, and a spinner.
 */
export class ChatScreen {
  readonly fancy: boolean;
  private draft: string[] = [];
  private activity = '';
  private liveRows = 0;
  private frame = 0;
  private timer?: NodeJS.Timeout;

  constructor(plain: boolean) {
    const { stdout, stderr, env } = process;
    this.fancy = !plain && stdout.isTTY && stderr.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  }

  styled(style: Style, text: string): string {
    return this.fancy ? paint(style, escapeForTerminal(text)) : escapeForTerminal(text);
  }

  say(text: string, style: Style = 'reset'): void {
    this.erase();
    process.stderr.write(`${this.styled(style, text)}\n`);
  }

  /** One line, cut to the width of a terminal. */
  brief(text: string, style: Style): void {
    this.say(this.fitted(text), style);
  }

  /** Finished blocks of a reply, already made visible. */
  reply(markdown: string): void {
    if (!markdown.trim()) return;
    this.erase();
    if (!process.stdout.isTTY) process.stdout.write(`${markdown.trim()}\n`);
    else process.stdout.write(`${this.format(markdown)}\n\n`);
  }

  preview(markdown: string): void {
    this.draft = this.fancy && markdown.trim() ? this.format(markdown).split('\n') : [];
    if (markdown && this.timer) this.draw();
  }

  busy(activity: string): void {
    if (!this.fancy) return;
    this.activity = activity;
    this.timer ??= setInterval(() => {
      this.frame++;
      this.draw();
    }, FRAME_MS);
    this.draw();
  }

  idle(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.erase();
  }

  private get width(): number {
    return (process.stdout.columns || 80) - 1;
  }

  private fitted(text: string): string {
    const line = escapeForTerminal(text).replace(/\s/g, ' ');
    return shorten(line, process.stderr.isTTY ? this.width : 500);
  }

  /** The margin keeps a model's words apart from Nocturne's own, which start at the edge. */
  private format(markdown: string): string {
    const width = Math.min(this.width, WIDEST_PROSE) - MARGIN.length;
    return indent(this.fancy ? renderMarkdown(markdown, width) : markdown.trim(), MARGIN);
  }

  private draw(): void {
    const spinner = paint('dim', this.fitted(`${SPINNER[this.frame % SPINNER.length]} ${this.activity}`));
    const lines = [...this.draft, spinner];
    // The cursor cannot go back to rows that have scrolled away.
    const room = Math.max((process.stdout.rows || 24) - 2, 1);
    const rows = wrapAnsi(lines.slice(-room).join('\n'), this.width, { hard: true, trim: false })
      .split('\n')
      .slice(-room);
    process.stdout.cork();
    this.erase();
    process.stdout.write(`${rows.join('\n')}\n`);
    process.stdout.uncork();
    this.liveRows = rows.length;
  }

  private erase(): void {
    if (this.liveRows === 0) return;
    cursorTo(process.stdout, 0);
    moveCursor(process.stdout, 0, -this.liveRows);
    clearScreenDown(process.stdout);
    this.liveRows = 0;
  }
}
