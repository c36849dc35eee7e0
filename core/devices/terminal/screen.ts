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
  }

  removePager(): void {
    this.clearLine();
    this.vacated = true;
  }

  private put(char: string): void {
    if (char !== ' ' || this.cursor > 0) this.vacated = false;
    while (this.cells.length < this.cursor) this.cells.push(' ');
    this.cells[this.cursor++] = char;
    if (this.cursor >= MAX_LINE) this.endLine();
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
    else if (sequence[1] === '[') this.apply(char, Number.parseInt(sequence.slice(2), 10) || 0);
  }

  private apply(action: string, count: number): void {
    if (action === 'D') this.moveTo(this.cursor - (count || 1));
    else if (action === 'C') this.moveTo(this.cursor + (count || 1));
    else if (action === 'G') this.moveTo(count - 1);
    else if (action === 'K' || action === 'J') {
      this.cells.length = count === 0 ? Math.min(this.cursor, this.cells.length) : 0;
      this.vacated = false;
    }
  }
}

/** ECMA-48: a control sequence, an operating system command, or a short escape. */
function isComplete(sequence: string): boolean {
  const last = sequence.slice(-1);
  if (sequence.length > MAX_ESCAPE) return true;
  if (sequence[1] === '[') return sequence.length > 2 && last >= '@';
  if (sequence[1] === ']') return last === '\x07' || sequence.endsWith(`${ESC}\\`);
  return last >= '0';
}
