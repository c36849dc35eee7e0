import type { Dialect } from '../network/dialect';
import type { ContentSecrecy } from '../secrets/content';
import type { Verdict } from '../verdict';

/** One word of a command, as far as it can be known before the command runs. */
export interface Arg {
  /** Whatever is not known stands here as `*`. */
  text: string;
  /**
   * `glob` expands to file names. `token` holds a plain name or number from the host, such as a process id.
   * `unknown` may turn into any words at all, options included.
   */
  kind: 'literal' | 'glob' | 'token' | 'unknown';
  /** It stays one word, whatever it holds. */
  quoted?: boolean;
  /** What its unknown part is likely to hold. */
  content?: ContentSecrecy;
}

export const literal = (text: string): Arg => ({ text, kind: 'literal' });
export const UNKNOWN: Arg = { text: '*', kind: 'unknown' };
export const TOKEN: Arg = { text: '*', kind: 'token' };
export const isLiteral = (arg: Arg): boolean => arg.kind === 'literal';
export const isOneWord = (arg: Arg): boolean => isLiteral(arg) || arg.quoted === true;
export const texts = (args: Arg[]): string[] => args.map((arg) => arg.text);

/** What is piped or redirected into a command. `text` is set when the command line itself spells it out. */
export interface Input {
  text?: string;
  /** Stand-ins for its lines, when they are file names or plain tokens. */
  items?: Arg[];
  content?: ContentSecrecy;
}

/** One program with its arguments, and the means to classify whatever it runs in turn. */
export interface ProgramCall {
  name: string;
  args: Arg[];
  input: Input | undefined;
  /** Each directory that a relative path may start from. */
  directories: string[];
  enter(directory: Arg): void;
  assign(variable: string, value: Arg): void;
  run(command: Arg[]): void;
  runScript(script: Arg): void;
  /** Classifies lines that the program passes to the command line of another platform. */
  runCli(platform: string, dialect: Dialect, commands: string): void;
  report(verdict: Verdict): void;
}
