import { Refusal } from '../../common/errors';
import { shorten } from '../../common/text';
import { definitionOf, INTERACTIVE_PLATFORMS } from '../../platforms';
import type { Cli } from '../../platforms/types/cli';
import { type LineStream, type ScreenMatch, TerminalError } from './line-stream';
import {
  CTRL_C,
  PASSWORD_QUESTION,
  POSSIBLE_QUESTION,
  QUESTION,
  QUIET_MS,
  SHELL_PROMPT,
  USERNAME_QUESTION,
} from './patterns';
import { type ShownPrompt, trailingPrompts } from './prompts';

const ALL = INTERACTIVE_PLATFORMS.map((platform) => definitionOf(platform).cli);
const LOGIN_QUESTIONS = ALL.flatMap((cli) => cli.loginQuestions ?? []);
export const ABOVE_PROMPT = new RegExp(ALL.flatMap((cli) => cli.abovePrompt?.source ?? []).join('|'));
const PRESS_A_KEY = /\bpress "?(?:any key|return|enter)"? to (?:continue|get started)\W*$/i;
/** A device that stays silent is woken this often, and then only waited for. */
const MAX_WAKES = 3;
const MAX_STEPS = 100;
const UNKNOWN_QUESTION_MS = 6000;

export interface TerminalLogin {
  username: string;
  password?: string;
  consoleServer?: boolean;
  signal: AbortSignal;
}

export interface LoginResult {
  prompt: string;
  /** The device asked for the password, so it was this session that logged in. */
  loggedIn: boolean;
}

/** The device is waiting for input, at a prompt that no platform is known to have. */
export class UnknownPrompt extends Refusal {
  constructor(message: string) {
    super('invalid', message);
  }
}

type Step = 'ready' | 'probe' | 'wake' | 'username' | 'password' | 'question' | 'unknown' | { keys: string };

export function enterKey(cli: Cli | undefined, login: TerminalLogin): string {
  return login.consoleServer ? '\r' : (cli?.enter ?? '\n');
}

function cliOf(prompt: string): Cli | undefined {
  return ALL.find((cli) => cli.prompt.test(prompt));
}

function isPrompt(line: string): boolean {
  return cliOf(line) !== undefined || SHELL_PROMPT.test(line);
}

/**
 * Reads through banners and login questions, and returns the prompt.
 * A banner can hold anything, so a prompt counts only when pressing Enter brings it again.
 */
export async function reachPrompt(
  wire: LineStream,
  login: TerminalLogin,
  cli: Cli | undefined,
): Promise<LoginResult> {
  const given = new Set<Step>();
  let probed: ShownPrompt | undefined;
  let woken: ShownPrompt | undefined;
  let wakes = 0;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const patience = steps === 0 && login.consoleServer ? QUIET_MS.likely : QUIET_MS.doubtful;
    const look = (): ScreenMatch<Step> | undefined =>
      lookForQuestion(wire) ??
      lookForPrompt(wire, probed) ??
      lookForUnknown(wire, woken, wakes) ??
      (wakes < MAX_WAKES ? lookForSleep(wire, patience) : undefined);
    const step: Step = await wire.until(look, login.signal).catch((error: unknown) => {
      if (error instanceof TerminalError) error.message += `. ${describeLastLine(wire, login)}`;
      throw error;
    });
    const [shown] = trailingPrompts(wire, isPrompt, ABOVE_PROMPT);
    const prompt = shown?.text ?? '';
    const enter = enterKey(cli ?? cliOf(prompt), login);
    if (step === 'ready') return { prompt, loggedIn: given.has('password') };
    if (step === 'question') {
      throw new Refusal('conflict', `The device is asking "${wire.tail}". A person must answer that first.`);
    }
    if (step === 'unknown') break;
    woken = step === 'wake' ? { text: wire.tail, index: wire.lines.length } : undefined;
    if (step === 'probe' || step === 'wake') wire.press(enter);
    else if (typeof step === 'object') wire.begin(step.keys);
    else wire.begin(credential(step, login, given) + enter);
    if (step === 'wake') wakes++;
    probed = step === 'probe' ? shown : undefined;
  }
  throw new UnknownPrompt(`The device shows no prompt that Nocturne knows. ${describeLastLine(wire, login)}`);
}

function describeLastLine({ tail, lines }: LineStream, { password }: TerminalLogin): string {
  const line = (tail || lines.findLast(Boolean))?.trim();
  if (!line) return 'It printed nothing.';
  // A console may echo the password.
  const shown = password ? line.replaceAll(password, '[password]') : line;
  return `Its last line was "${shorten(shown, 120)}".`;
}

/** Someone may have left a question or half a command on a console, and Enter would confirm either. */
export function clearConsole(wire: LineStream): void {
  wire.press(CTRL_C);
}

function credential(step: 'username' | 'password', login: TerminalLogin, given: Set<Step>): string {
  if (given.has('password'))
    throw new Refusal('unauthenticated', 'The device refused the user name or password');
  const value = login[step];
  if (value === undefined) throw new Refusal('invalid', 'The device asks for a password, and none is stored');
  given.add(step);
  return value;
}

function lookForQuestion(wire: LineStream): ScreenMatch<Step> | undefined {
  const { tail } = wire;
  const known = LOGIN_QUESTIONS.find(({ asks }) => asks.test(tail));
  if (known) return { what: known, quietMs: QUIET_MS.brief };
  if (ALL.some((cli) => cli.pager.test(tail))) return { what: { keys: ' ' }, quietMs: QUIET_MS.brief };
  if (USERNAME_QUESTION.test(tail)) return { what: 'username', quietMs: QUIET_MS.likely };
  if (PASSWORD_QUESTION.test(tail)) return { what: 'password', quietMs: QUIET_MS.likely };
  return QUESTION.test(tail) ? { what: 'question', quietMs: QUIET_MS.doubtful } : undefined;
}

function lookForPrompt(wire: LineStream, probed: ShownPrompt | undefined): ScreenMatch<Step> | undefined {
  const [last, previous] = trailingPrompts(wire, isPrompt, ABOVE_PROMPT);
  if (!last) return undefined;
  const atEnd = last.text === wire.tail;
  if (probed === undefined) return { what: 'probe', quietMs: atEnd ? QUIET_MS.brief : QUIET_MS.likely };
  const repeated = previous && previous.index >= probed.index && samePrompt(last.text, previous.text);
  if (!repeated) {
    // A prompt of two lines comes again with its first line in between.
    const cameAgain = atEnd && last.index > probed.index && samePrompt(last.text, probed.text);
    return { what: cameAgain ? 'ready' : 'probe', quietMs: QUIET_MS.doubtful };
  }
  return { what: 'ready', quietMs: atEnd && samePrompt(last.text, probed.text) ? 0 : QUIET_MS.likely };
}

/** A device that answers Enter with an unfinished line is waiting for input. One that is only slow does not. */
function lookForUnknown(
  { tail, lines }: LineStream,
  woken: ShownPrompt | undefined,
  wakes: number,
): ScreenMatch<Step> | undefined {
  if (PRESS_A_KEY.test(tail)) return undefined;
  // Enter is not pressed here, since it could choose something.
  if (POSSIBLE_QUESTION.test(tail)) return { what: 'unknown', quietMs: UNKNOWN_QUESTION_MS };
  if (!woken || tail === '' || lines.length <= woken.index) return undefined;
  if (tail === woken.text) return { what: 'unknown', quietMs: QUIET_MS.likely };
  return wakes === MAX_WAKES ? { what: 'unknown', quietMs: QUIET_MS.doubtful } : undefined;
}

function lookForSleep({ tail, lines }: LineStream, patienceMs: number): ScreenMatch<Step> {
  const asksForKey = PRESS_A_KEY.test(tail || (lines.findLast(Boolean) ?? ''));
  return { what: 'wake', quietMs: asksForKey ? QUIET_MS.likely : patienceMs };
}

function samePrompt(one: string, other: string): boolean {
  return withoutCounter(one) === withoutCounter(other);
}

/** EXOS counts commands in its prompt. A shell may do that too, or show the time. */
function withoutCounter(prompt: string): string {
  return prompt.replace(SHELL_PROMPT.test(prompt) ? /\d+/g : /\.\d+ /, '');
}
