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
import { trailingPrompts } from './prompts';
import type { Sighting, Wire } from './wire';

const ALL = Object.values(CLIS);
const LOGIN_QUESTIONS = ALL.flatMap((cli) => cli.loginQuestions ?? []);
const ABOVE_PROMPT = new RegExp(ALL.flatMap((cli) => cli.abovePrompt?.source ?? []).join('|'));
const PRESS_A_KEY = /^\W*press (?:any key|return|enter) to (?:continue|get started)\W*$/i;
const MAX_STEPS = 100;

export interface Login {
  username: string;
  password?: string;
  consoleServer?: boolean;
  signal: AbortSignal;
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
export async function reachPrompt(wire: Wire, login: Login, cli: Cli | undefined): Promise<string> {
  const given = new Set<Step>();
  let probed = false;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const mayWake = steps === 0 && (login.consoleServer ?? false);
    const step: Step = await wire.until(() => look(wire, probed, mayWake), login.signal);
    const prompt = trailingPrompts(wire, isPrompt, ABOVE_PROMPT)[0]?.text ?? '';
    const enter = enterKey(cli ?? cliOf(prompt), login);
    if (step === 'ready') return prompt;
    if (step === 'question') {
      throw new Refusal('conflict', `The device is asking "${wire.tail}". A person must answer that first.`);
    }
    if (step === 'probe' || step === 'wake') wire.press(enter);
    else if (typeof step === 'object') wire.begin(step.keys);
    else wire.begin(credential(step, login, given) + enter);
    probed = step === 'probe';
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

function look(wire: Wire, probed: boolean, asleep: boolean): Sighting<Step> | undefined {
  const { tail } = wire;
  const known = LOGIN_QUESTIONS.find(({ asks }) => asks.test(tail));
  if (known) return { what: known, quietMs: QUIET_MS.brief };
  if (ALL.some((cli) => cli.pager.test(tail))) return { what: { keys: ' ' }, quietMs: QUIET_MS.brief };
  if (USERNAME_QUESTION.test(tail)) return { what: 'username', quietMs: QUIET_MS.likely };
  if (PASSWORD_QUESTION.test(tail)) return { what: 'password', quietMs: QUIET_MS.likely };
  if (QUESTION.test(tail)) return { what: 'question', quietMs: QUIET_MS.doubtful };

  const [last, previous] = trailingPrompts(wire, isPrompt, ABOVE_PROMPT);
  if (last && !probed) {
    return { what: 'probe', quietMs: last.text === tail ? QUIET_MS.brief : QUIET_MS.likely };
  }
  if (last && previous && withoutCounter(last.text) === withoutCounter(previous.text)) {
    return { what: 'ready', quietMs: 0 };
  }
  if (last) return { what: 'probe', quietMs: QUIET_MS.doubtful };
  if (PRESS_A_KEY.test(tail || (wire.lines.findLast(Boolean) ?? ''))) {
    return { what: 'wake', quietMs: QUIET_MS.likely };
  }
  if (POSSIBLE_QUESTION.test(tail)) return undefined;
  return { what: 'wake', quietMs: asleep ? QUIET_MS.likely : QUIET_MS.doubtful };
}

function withoutCounter(prompt: string): string {
  return prompt.replace(/\.\d+ /, ' ');
}
