/** The facts about one command line. Patterns are tried on single lines, without escapes or trailing spaces. */
export interface Cli {
  /** A whole prompt, in any mode. Groups: `host`, and `level` where the prompt shows privilege (`>` is low). */
  prompt: RegExp;
  /** A line that is printed above every prompt and is not output. */
  abovePrompt?: RegExp;
  /** Commands that only print, so that pressing Enter while they run confirms nothing. */
  display: RegExp;
  /** Run after login. The first turns paging off. A device may refuse any of them. */
  setup: string[];
  /** Commands that change the session's own settings, after which it is not used again. */
  sessionSetting?: RegExp;
  pager: RegExp;
  /** The footer of a screen that repaints until `q` is pressed. */
  liveView?: RegExp;
  /** Commands that print until Ctrl-C is pressed. */
  endless?: RegExp;
  /** A line that says that the command was refused. `core/devices/terminal/output-errors.ts` has those that all platforms share. */
  error: RegExp;
  /** A line that looks like an error, although the command worked. */
  notice?: RegExp;
  /**
   * For a platform whose refusals have no common form. In a configuration mode only these commands print
   * anything when they work, so any other reply that is not a notice is a refusal.
   */
  printsWhileConfiguring?: RegExp;
  /** Makes the session accept text that is not ASCII. */
  allowEightBits?: string;
  /** Questions that act on one key, where an Enter after it would answer the next question. */
  oneKeyQuestion?: RegExp;
  /** Questions at login, with the keys that decline them. */
  loginQuestions?: { asks: RegExp; keys: string }[];
  /** Whether `enable` is worth trying when no enable password is stored. */
  enable?: 'with-password' | 'always';
  /** The prompt of a configuration mode or menu, and the command that leaves it from any depth. */
  submode?: { prompt: RegExp; leave: string };
  candidate?: Candidate;
  /** Starts the command line when the account's login shell is a Unix shell. */
  startFromShell?: string;
  /** The prompt and the command may be painted a second time before the output. */
  repaints?: boolean;
  /** Ends a console login. Omit it if the command would leave a question waiting on the console. */
  logOut?: string;
  /** The key that ends a line. The default is a line feed. */
  enter?: string;
  usernameSuffix?: string;
  changing: ChangeCommands;
}

/** How a planned change is made. */
export interface ChangeCommands {
  /** Typed before and after the plan's lines. */
  enter: string[];
  leave: string[];
  /** Lines that would commit, confirm, save or leave the mode, which a plan may not hold. */
  reserved?: RegExp;
  timer?: RollbackTimer;
  /**
   * Use `by-hand` if the saved configuration cannot be read. Saving could then include other people's edits
   * unnoticed.
   */
  saving: Saving | 'not-needed' | 'by-hand';
  /** What a login with a Linux shell can do besides. */
  fromShell?: { saving: Saving; cli: ShellCli };
}

export interface Saving {
  save: string[];
  showSaved: string;
  /** Lines that the device adds by itself, so that their absence from the saved text is no edit. */
  implied?: RegExp;
  /** `save` can fail without an error, so the saved text is read again. */
  mayFailSilently?: boolean;
}

/** How a timer on the host reaches the device's command line. */
export interface ShellCli {
  /** The name of its process. */
  program: string;
  /** Runs the lines on standard input, and goes on after one that is refused. */
  runLines: string;
  showRunning: string;
}

/** The device's own way to undo a change that is not confirmed in time. */
export interface RollbackTimer {
  /** Whether `start` is sent by itself before the plan's lines, or after them in place of `leave`. */
  startsWith: 'own-command' | 'commit';
  /** It has not been tried on a real device, so it is used only if the plan sets `commitTimer`. */
  onRequest?: boolean;
  /** What differs from a change without the timer. Its `enter` is for the timed commit only. */
  instead?: Partial<Pick<ChangeCommands, 'enter' | 'leave' | 'reserved'>>;
  /** `{minutes}`, `{seconds}`, `{hh:mm:ss}` and the change's `{name}` are filled in, in all the timer's lines. */
  start: string[];
  confirm: string[];
  /** Does at once what the timer would. It is only sent while the timer is pending. */
  undo: string[];
  /** Tried on the whole output, `pending` first. */
  status: { command: string; pending: Pick<RegExp, 'test'>; idle: RegExp };
  /** What to tell a person when the timer does not start. */
  needs?: string;
}

/** Configuration that takes effect only on commit. */
interface Candidate {
  /** A prompt that shows uncommitted changes, or commands of which the last prints them. */
  pending: RegExp | string[];
  commit: RegExp;
  discard: string;
  /** Printed on entering a candidate that holds another person's changes. */
  foreignChanges?: RegExp;
  /** A question whose "yes" would leave changes in a shared candidate. It is never answered. */
  abandonQuestion?: RegExp;
}
