import { Refusal } from '../../common/errors';
import { CLIS } from '../platforms';
import type { Cli } from '../platforms/types';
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
import type { Sighting, Wire } from './wire';

const ALL = Object.values(CLIS);
const LOGIN_QUESTIONS = ALL.flatMap((cli) => cli.loginQuestions ?? []);
const ABOVE_PROMPT = new RegExp(ALL.flatMap((cli) => cli.abovePrompt?.source ?? []).join('|'));
const PRESS_A_KEY = /\bpress "?(?:any key|return|enter)"? to (?:continue|get started)\W*$/i;
/** A device that stays silent is woken this often, and then only waited for. */
const MAX_WAKES = 3;
const MAX_STEPS = 100;

export interface Login {
  username: string;
  password?: string;
  consoleServer?: boolean;
  signal: AbortSignal;
}

export interface Arrival {
  prompt: string;
  /** The device asked for the password, so it was this session that logged in. */
  loggedIn: boolean;
}

type Step = 'ready' | 'probe' | 'wake' | 'username' | 'password' | 'question' | { keys: string };

export function enterKey(cli: Cli | undefined, login: Login): string {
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
export async function reachPrompt(wire: Wire, login: Login, cli: Cli | undefined): Promise<Arrival> {
  const given = new Set<Step>();
  let probed: ShownPrompt | undefined;
  let wakes = 0;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const patience = steps === 0 && login.consoleServer ? QUIET_MS.likely : QUIET_MS.doubtful;
    const step: Step = await wire.until(
      () =>
        lookForQuestion(wire) ??
        lookForPrompt(wire, probed) ??
        (wakes < MAX_WAKES ? lookForSleep(wire, patience) : undefined),
      login.signal,
    );
    const [shown] = trailingPrompts(wire, isPrompt, ABOVE_PROMPT);
    const prompt = shown?.text ?? '';
    const enter = enterKey(cli ?? cliOf(prompt), login);
    if (step === 'ready') return { prompt, loggedIn: given.has('password') };
    if (step === 'question') {
      throw new Refusal('conflict', `The device is asking "${wire.tail}". A person must answer that first.`);
    }
    if (step === 'probe' || step === 'wake') wire.press(enter);
    else if (typeof step === 'object') wire.begin(step.keys);
    else wire.begin(credential(step, login, given) + enter);
    if (step === 'wake') wakes++;
    probed = step === 'probe' ? shown : undefined;
  }
  throw new Refusal('unavailable', 'The device showed no prompt that is known');
}

/** Someone may have left a question or half a command on a console, and Enter would confirm either. */
export function clearConsole(wire: Wire): void {
  wire.press(CTRL_C);
}

function credential(step: 'username' | 'password', login: Login, given: Set<Step>): string {
  if (given.has('password'))
    throw new Refusal('unauthenticated', 'The device refused the user name or password');
  const value = login[step];
  if (value === undefined) throw new Refusal('invalid', 'The device asks for a password, and none is stored');
  given.add(step);
  return value;
}

function lookForQuestion(wire: Wire): Sighting<Step> | undefined {
  const { tail } = wire;
  const known = LOGIN_QUESTIONS.find(({ asks }) => asks.test(tail));
  if (known) return { what: known, quietMs: QUIET_MS.brief };
  if (ALL.some((cli) => cli.pager.test(tail))) return { what: { keys: ' ' }, quietMs: QUIET_MS.brief };
  if (USERNAME_QUESTION.test(tail)) return { what: 'username', quietMs: QUIET_MS.likely };
  if (PASSWORD_QUESTION.test(tail)) return { what: 'password', quietMs: QUIET_MS.likely };
  return QUESTION.test(tail) ? { what: 'question', quietMs: QUIET_MS.doubtful } : undefined;
}

function lookForPrompt(wire: Wire, probed: ShownPrompt | undefined): Sighting<Step> | undefined {
  const [last, previous] = trailingPrompts(wire, isPrompt, ABOVE_PROMPT);
  if (!last) return undefined;
  const atEnd = last.text === wire.tail;
  if (probed === undefined) return { what: 'probe', quietMs: atEnd ? QUIET_MS.brief : QUIET_MS.likely };
  const repeated = previous && previous.index >= probed.index && samePrompt(last.text, previous.text);
  if (!repeated) return { what: 'probe', quietMs: QUIET_MS.doubtful };
  return { what: 'ready', quietMs: atEnd && samePrompt(last.text, probed.text) ? 0 : QUIET_MS.likely };
}

function lookForSleep({ tail, lines }: Wire, patienceMs: number): Sighting<Step> | undefined {
  if (PRESS_A_KEY.test(tail || (lines.findLast(Boolean) ?? '')))
    return { what: 'wake', quietMs: QUIET_MS.likely };
  return POSSIBLE_QUESTION.test(tail) ? undefined : { what: 'wake', quietMs: patienceMs };
}

function samePrompt(one: string, other: string): boolean {
  return withoutCounter(one) === withoutCounter(other);
}

function withoutCounter(prompt: string): string {
  return prompt.replace(/\.\d+ /, ' ');
}
