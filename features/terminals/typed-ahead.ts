import type { Mirror } from './mirror';
import { TypedLine } from './typed-line';

const HIDDEN = '[Hidden: it was typed ahead, and may be a password]';
const PASSWORD_PROMPT = /(pass(word|phrase|code)|verification code)\b[^:]{0,120}:/i;
/** A password is echoed at once if at all, so only the last few lines are looked for. */
const LAST_TYPED = 8;
const MAX_REMEMBERED = 1000;

/**
 * A password that is typed before its prompt appears is echoed, because echo is not off yet. So a line that was typed
 * ahead is hidden until an idle prompt appears, and permanently if a password prompt appears first.
 */
export class TypedAhead {
  private readonly line = new TypedLine();
  private typed: string[] = [];
  private readonly undecided = new Set<string>();
  private readonly passwords = new Set<string>();

  constructor(private readonly mirror: Mirror) {
    mirror.onLine(({ text }) => {
      if (this.typed.includes(text) && this.undecided.size < MAX_REMEMBERED) this.undecided.add(text);
      else this.notice(text);
    });
  }

  pressed(keys: string): void {
    const ended = keys.split(/(?<=[\r\n])/).flatMap((part) => this.line.press(part, true));
    this.typed = [...this.typed, ...ended.flatMap((text) => text?.trimEnd() || [])].slice(-LAST_TYPED);
  }

  drawn(isIdle: boolean): void {
    if (isIdle) this.undecided.clear();
    else this.notice(this.mirror.cursorLine().text);
  }

  isUndecided(line: string): boolean {
    return this.undecided.has(line);
  }

  hide(line: string): string {
    const isBeingTyped = line !== '' && this.line.text?.startsWith(line);
    if (isBeingTyped || this.undecided.has(line) || this.passwords.has(line)) return HIDDEN;
    if (this.passwords.size === 0 || !PASSWORD_PROMPT.test(line)) return line;
    const start = [...this.passwords].findLast((password) => isBeforePrompt(password, line));
    return start ? `${HIDDEN} ${line.slice(start.length)}` : line;
  }

  private notice(line: string): void {
    if (!PASSWORD_PROMPT.test(line)) return;
    // If only part of the line was typed early, the prompt follows that part on the same line.
    const parts = [this.line.text ?? '', ...this.typed].map((typed) => commonStart(typed, line));
    for (const text of [...this.undecided, ...parts.filter((part) => isBeforePrompt(part, line))]) {
      if (this.passwords.size < MAX_REMEMBERED) this.passwords.add(text);
    }
    this.undecided.clear();
  }
}

function isBeforePrompt(start: string, line: string): boolean {
  return start !== '' && line.startsWith(start) && PASSWORD_PROMPT.test(line.slice(start.length));
}

function commonStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}
