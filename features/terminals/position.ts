import type { Platform } from '../../core/platforms';
import type { Mirror } from './mirror';
import { type Prompts, promptsOf } from './prompts';
import { TypedLine } from './typed-line';

const MAX_PROMPT = 200;

export interface Idle {
  prompt: string;
  /** Set if the terminal's state may differ from a fresh login: the reason, and how many lines have been entered. */
  doubt?: { reason: string; entered: number };
}

/** Whether the assistant could type now. `busy` says why not. */
export type TypingState = Idle | { busy: string };

/** Uses the keys and the screen to work out the state in which a command would run if it were typed now. */
export class Position {
  private readonly prompts: Prompts | undefined;
  private readonly line = new TypedLine();
  home: { prompt: string; bracketsPastes: boolean } | undefined;
  private entered = 0;
  /** A line was entered, and the screen has not moved since. */
  private awaitsReply = false;
  private altered = false;

  constructor(
    private readonly mirror: Mirror,
    platform: Platform | null,
  ) {
    this.prompts = platform ? promptsOf(platform) : undefined;
    mirror.onLine(({ text }) => {
      this.awaitsReply = false;
      this.altered ||= this.prompts?.shown?.(text.slice(0, 2 * MAX_PROMPT)) ?? false;
    });
  }

  pressed(keys: string): void {
    for (const line of this.line.press(keys, 'prompt' in this.standing())) {
      this.entered++;
      this.awaitsReply = true;
      this.altered ||= this.prompts?.entered?.(line) ?? false;
    }
  }

  /**
   * The home prompt is the last prompt shown before the first key, so a banner that looks like a prompt is replaced.
   */
  drawn(): void {
    if (this.entered > 0 || !this.line.isEmpty) return;
    const prompt = this.shownPrompt();
    if (prompt) this.home = { prompt, bracketsPastes: this.mirror.bracketsPastes };
  }

  standing(): TypingState {
    const { prompts, home, mirror } = this;
    if (!prompts) return { busy: "The node's platform is not set, so its prompt is not known." };
    if (!home) return { busy: 'It showed no prompt after login that Nocturne knows.' };
    if (mirror.isFullScreen) return { busy: 'A full-screen program, such as an editor, is running.' };
    if (!this.line.isEmpty) return { busy: 'A line is half typed. Its user must finish it or press Ctrl-C.' };

    const prompt = this.shownPrompt();
    if (!prompt || this.awaitsReply || (home.bracketsPastes && !mirror.bracketsPastes)) {
      return { busy: 'It is not at a prompt: a program is running, or asking something.' };
    }
    if (!prompts.isOwn(prompt, home.prompt)) {
      return { busy: "The prompt is not this node's, so the session may have gone on to another host." };
    }
    const reason = this.doubtAbout(prompts.isHome(prompt, home.prompt));
    return reason ? { prompt, doubt: { reason, entered: this.entered } } : { prompt };
  }

  /** Whether the cursor stands after a prompt, whatever has been typed ahead. */
  get showsPrompt(): boolean {
    return this.shownPrompt() !== undefined;
  }

  private doubtAbout(isHome: boolean): string | undefined {
    if (!isHome) return 'The terminal is in another mode or folder than after login.';
    return this.altered ? 'What was typed earlier may have changed what a command means here.' : undefined;
  }

  private shownPrompt(): string | undefined {
    const { home } = this;
    const line = this.mirror.cursorLine().text.trimEnd();
    if (line.length <= MAX_PROMPT && this.prompts?.isPrompt(line)) return line;
    // Output that lacks its last line feed runs into the prompt.
    return home?.bracketsPastes && line.endsWith(home.prompt) ? home.prompt : undefined;
  }
}

/**
 * The state that an approval is bound to. If the state is uncertain, the number of entered lines is included, because
 * two interfaces can have the same prompt.
 */
export function positionKey({ prompt, doubt }: Idle): string {
  return `at "${prompt}"${doubt ? ` after line ${doubt.entered}` : ''}`;
}
