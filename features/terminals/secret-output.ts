import { HIDDEN_OUTPUT, printsSecret } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';
import type { Mirror } from './mirror';
import { inFolderOf, type Prompts, promptsOf } from './prompts';
import { SCROLLBACK_ROWS } from './protocol';

const MAX_PROMPT = 200;
const MAX_COMMAND = 4000;
const PROMPT_END = /[$#%>\]]/g;
/** Few lines of output begin like this, so such a line counts as a prompt even if it was not seen before. */
const PROMPT_WITH_HOST = /^(\(\S+\) )?\[?[\w.-]+@[\w.-]+[: ]/;

/** A prompt up to its folder or mode, which a command may change. */
const startOf = (prompt: string): string | undefined => /^.[^:(#>$ ]*/.exec(prompt)?.[0];

/**
 * Follows the commands on a screen, whoever typed them, and hides the output of commands that print a bare secret. It
 * remembers the lines by their text, so they stay hidden after scrolling, resizing or clearing.
 */
export class SecretOutput {
  private readonly prompts: Prompts;
  private readonly hiddenLines = new Set<string>();
  /** The start of the prompt, while a command that prints a secret is running. */
  private promptStart: string | undefined;
  /** The starts of the prompts at which such commands were entered. */
  private readonly promptStarts = new Set<string>();

  /** The entered line as known from its keys, however a line editor has drawn it. */
  private entered: string | undefined;

  constructor(
    private readonly mirror: Mirror,
    private readonly platform: Platform | null,
    private readonly homePrompt: () => string | undefined,
  ) {
    this.prompts = promptsOf(platform ?? 'linux');
    mirror.onLine(({ text }) => this.follow(text));
  }

  /** Sets the whole line, with its prompt, on which Enter is about to be pressed. */
  entering(line: string): void {
    this.entered = line;
  }

  /** An editor or a pager prints no lines, so they are read from its screen. */
  drawn(): void {
    if (this.promptStart === undefined || !this.mirror.isFullScreen) return;
    for (const { text } of this.mirror.lines()) this.remember(text);
  }

  hide(lines: string[]): string[] {
    if (this.promptStarts.size === 0) return lines;
    // The last line may have no line feed, so the cursor is still on it, or the next prompt follows on it.
    if (this.promptStart !== undefined) this.rememberOutputIn(this.mirror.cursorLine().text);
    const shown = lines.map((line) => this.hideLine(line));
    // Show the reason only once for consecutive hidden lines.
    return shown.map((line, index) =>
      shown[index - 1]?.startsWith(HIDDEN_OUTPUT) ? line.replace(HIDDEN_OUTPUT, '[Hidden]') : line,
    );
  }

  private hideLine(line: string): string {
    if (this.hiddenLines.has(line.trimEnd())) return HIDDEN_OUTPUT;
    const at = [...this.promptStarts].map((start) => line.indexOf(start)).find((index) => index > 0);
    return at && this.hiddenLines.has(line.slice(0, at).trimEnd())
      ? `${HIDDEN_OUTPUT} ${line.slice(at)}`
      : line;
  }

  private follow(line: string): void {
    const shown = this.promptStart === undefined ? line : this.rememberOutputIn(line);
    const rest = this.entered ?? shown;
    this.entered = undefined;
    const prompt = this.promptIn(rest);
    if (prompt === undefined) return;
    const command = rest.slice(prompt.length, MAX_COMMAND).trim();
    const isSecret = printsSecret(this.platform, inFolderOf(prompt, command || ':'));
    this.promptStart = isSecret ? startOf(prompt) : undefined;
    if (this.promptStart) this.promptStarts.add(this.promptStart);
  }

  /** Returns the rest of the line from the next prompt on, if that prompt has appeared. */
  private rememberOutputIn(line: string): string {
    const start = this.promptStart ?? '';
    const at = line.indexOf(start);
    const isOtherPrompt = PROMPT_WITH_HOST.test(line) || line.startsWith(this.homePrompt() ?? start);
    const isPromptAt = (index: number): boolean => this.promptIn(line.slice(index)) !== undefined;
    const end = [at, isOtherPrompt ? 0 : -1].find((index) => index >= 0 && isPromptAt(index));
    // A prompt may be drawn in parts.
    if (end !== undefined || !start.startsWith(line.slice(0, start.length)))
      this.remember(line.slice(0, end));
    return end === undefined ? '' : line.slice(end);
  }

  private promptIn(line: string): string | undefined {
    return [...line.slice(0, MAX_PROMPT).matchAll(PROMPT_END)]
      .map(({ index }) => line.slice(0, index + 1))
      .find(
        (start) =>
          this.prompts.isPrompt(start) && (this.platform !== 'linux' || (line[start.length] ?? ' ') === ' '),
      );
  }

  private remember(line: string): void {
    const text = line.trimEnd();
    this.hiddenLines.delete(text);
    if (text !== '') this.hiddenLines.add(text);
    const [oldest] = this.hiddenLines;
    if (oldest && this.hiddenLines.size > 2 * SCROLLBACK_ROWS) this.hiddenLines.delete(oldest);
  }
}
