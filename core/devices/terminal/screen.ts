import { StringDecoder } from 'node:string_decoder';

const ESC = '\x1b';
const MAX_ESCAPE = 256;
const MAX_PAGER = 80;
const MAX_LINE = 1 << 20;
/** No prompt, pager or question is longer. */
export const MAX_TAIL = 512;

/** Turns a device's bytes into the lines that a person would see, wherever the bytes are split. */
export class Screen {
  /** A pager is removed whole as soon as the device backs over it, since IOS leaves its first space. */
  pager: RegExp | undefined;
  private readonly decoder = new StringDecoder('utf8');
  private cells: string[] = [];
  private cursor = 0;
  private escape = '';
  /** A pager was removed from this line and the device has neither erased it nor written over it. */
  private vacated = false;
  /** The cursor was sent to a row that may be this one or another. What is written next tells which. */
  private jumped = false;
  private saved: { cells: string[]; cursor: number } | undefined;

  constructor(private readonly onLine: (line: string) => void) {}

  /** The end of the unfinished line. */
  get tail(): string {
    return this.cells.slice(-MAX_TAIL).join('').trimEnd();
  }

  write(bytes: Buffer): void {
    for (const char of this.decoder.write(bytes)) {
      if (this.escape) this.continueEscape(char);
      else if (char >= ' ' && (char < '\x7f' || char > '\x9f')) this.put(char);
      else this.control(char);
    }
  }

  clearLine(): void {
    this.cells = [];
    this.cursor = 0;
    this.vacated = false;
    this.jumped = false;
    this.saved = undefined;
  }

  removePager(): void {
    this.clearLine();
    this.vacated = true;
  }

  private put(char: string): void {
    if (this.jumped) this.putAfterJump(char);
    if (char !== ' ' || this.cursor > 0) this.vacated = false;
    while (this.cells.length < this.cursor) this.cells.push(' ');
    this.cells[this.cursor++] = char;
    if (this.cursor >= MAX_LINE) this.endLine();
  }

  /** The same text in the same place is a redraw. Other text is on a new line, and the old line is kept. */
  private putAfterJump(char: string): void {
    const covered = this.cells[this.cursor];
    if (covered === char) return;
    this.jumped = false;
    if (covered === undefined || this.cells.slice(this.cursor).every((cell) => cell === ' ')) return;
    this.onLine(this.cells.join('').trimEnd());
    this.cells.length = this.cursor;
  }

  private endLine(): void {
    if (!this.vacated) this.onLine(this.cells.join('').trimEnd());
    this.clearLine();
  }

  private control(char: string): void {
    if (char === ESC) this.escape = ESC;
    else if (char === '\n') this.endLine();
    else if (char === '\r') this.cursor = 0;
    else if (char === '\b') this.moveTo(this.cursor - 1);
    else if (char === '\t') this.put(char);
  }

  private moveTo(column: number): void {
    const backsUp = column < this.cursor && this.cursor === this.cells.length && this.cursor < MAX_PAGER;
    if (backsUp && this.pager?.test(this.tail)) this.clearLine();
    else this.cursor = Math.max(0, Math.min(column, this.cells.length + MAX_TAIL));
    this.vacated = false;
  }

  private continueEscape(char: string): void {
    const sequence = this.escape + char;
    this.escape = '';
    if (char === '\n') this.endLine();
    else if (!isComplete(sequence)) this.escape = sequence;
    else if (sequence[1] === '[')
      this.apply(
        char,
        sequence
          .slice(2)
          .split(';')
          .map((part) => Number.parseInt(part, 10) || 0),
      );
    else if (sequence === `${ESC}7`) this.saveCursor();
    else if (sequence === `${ESC}8`) this.restoreCursor();
    else if (sequence === `${ESC}E`) this.endLine();
  }

  private apply(action: string, [count = 0, column = 0]: number[]): void {
    if (action === 'D') this.moveTo(this.cursor - (count || 1));
    else if (action === 'C') this.moveTo(this.cursor + (count || 1));
    else if (action === 'G') this.moveTo(count - 1);
    else if (action === 'H' || action === 'f') this.jumpTo(column - 1);
    else if (action === 'E' || action === 'F') this.jumpTo(0);
    else if (action === 'A' || action === 'B' || action === 'd') this.jumpTo(this.cursor);
    else if (action === 's') this.saveCursor();
    else if (action === 'u' && count === 0) this.restoreCursor();
    else if (action === 'P') this.cells.splice(this.cursor, count || 1);
    else if (action === 'K' || action === 'J') {
      this.cells.length = count === 0 ? Math.min(this.cursor, this.cells.length) : 0;
      this.vacated = false;
    }
  }

  private jumpTo(column: number): void {
    this.moveTo(column);
    this.jumped = true;
  }

  private saveCursor(): void {
    if (this.cells.length <= MAX_TAIL) this.saved = { cells: [...this.cells], cursor: this.cursor };
  }

  /** What was drawn in between, such as a clock, is not part of this line. */
  private restoreCursor(): void {
    if (!this.saved) return;
    this.cells = [...this.saved.cells];
    this.cursor = this.saved.cursor;
    this.jumped = false;
  }
}

/** ECMA-48: a control sequence, a control string such as a window title, or a short escape. */
function isComplete(sequence: string): boolean {
  const last = sequence.slice(-1);
  if (sequence.length > MAX_ESCAPE) return true;
  if (sequence[1] === '[') return sequence.length > 2 && last >= '@';
  if (/[\]P_^k]/.test(sequence.charAt(1))) return last === '\x07' || sequence.endsWith(`${ESC}\\`);
  return last >= '0';
}
