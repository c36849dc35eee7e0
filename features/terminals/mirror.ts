import type { IBuffer, IMarker, Terminal } from '@xterm/headless';
import type { Size } from '../../core/devices/ssh/shell';
import { SCROLLBACK_ROWS } from './protocol';

/** A line as it was printed, however many rows the terminal wrapped it over. */
export interface ScreenLine {
  text: string;
  /** The last of its rows. */
  row: number;
  /** The line ends at the right edge, so a program may have wrapped it there itself. */
  full: boolean;
}

/**
 * Repeat, insert, delete, scroll and tab sequences. The emulator loops as often as their count says, on the API's
 * thread.
 */
const COUNTED_SEQUENCES = ['b', 'L', 'M', 'S', 'T', 'I', 'Z'];
const MAX_COUNT = 500;

/** The server's copy of what the person sees, drawn by the same emulator as in their browser. */
export class Mirror {
  private readonly terminal: Terminal;

  constructor(size: Size) {
    const headless = require('@xterm/headless') as typeof import('@xterm/headless');
    const options = { scrollback: SCROLLBACK_ROWS, allowProposedApi: true, logLevel: 'off' } as const;
    this.terminal = new headless.Terminal({ ...size, ...options });
    for (const final of COUNTED_SEQUENCES) {
      this.terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_COUNT);
    }
  }

  /** An editor, a pager or the like has taken over the screen. */
  get isFullScreen(): boolean {
    return this.buffer.type === 'alternate';
  }

  /** Modern shells turn on bracketed paste only while they wait for a command. */
  get bracketsPastes(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  get cursorRow(): number {
    return this.buffer.baseY + this.buffer.cursorY;
  }

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.terminal.write(bytes, resolve));
  }

  resize({ cols, rows }: Size): void {
    this.terminal.resize(cols, rows);
  }

  /** Reports each line when the cursor leaves it, so that clearing the screen later hides nothing. */
  onLine(listener: (line: ScreenLine) => void): void {
    this.terminal.onLineFeed(() => {
      if (!this.isFullScreen && this.cursorRow > 0) listener(this.lineEndingAt(this.cursorRow - 1));
    });
  }

  /** Follows the cursor's row as it scrolls. Its `line` is -1 once the row is gone. */
  markRow(): IMarker | undefined {
    return this.terminal.registerMarker();
  }

  cursorLine(): ScreenLine {
    return this.lineEndingAt(this.cursorRow);
  }

  /** The lines from a row on, without the empty ones at the end. */
  lines(from = 0): ScreenLine[] {
    const lines: ScreenLine[] = [];
    for (let row = Math.max(0, from); row < this.buffer.length; row++) {
      if (!this.continues(row + 1)) lines.push(this.lineEndingAt(row));
    }
    return lines.slice(0, lines.findLastIndex(({ text }) => text !== '') + 1);
  }

  dispose(): void {
    this.terminal.dispose();
  }

  private get buffer(): IBuffer {
    return this.terminal.buffer.active;
  }

  private continues(row: number): boolean {
    return row < this.buffer.length && this.buffer.getLine(row)?.isWrapped === true;
  }

  private lineEndingAt(row: number): ScreenLine {
    const { buffer } = this;
    const { cols } = this.terminal;
    const textOf = (index: number): string => buffer.getLine(index)?.translateToString(true, 0, cols) ?? '';
    const full = Boolean(
      buffer
        .getLine(row)
        ?.getCell(cols - 1)
        ?.getChars(),
    );
    let text = full ? textOf(row) : textOf(row).trimEnd();
    let first = row;
    while (first > 0 && this.continues(first)) text = textOf(--first) + text;
    // The start of this line has left the scrollback, so redaction could not tell whether the rest is a secret.
    return { text: this.continues(first) ? '[The end of a long line]' : text, row, full };
  }
}
