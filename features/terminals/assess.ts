import { Refusal } from '../../core/common/errors';
import { type CommandRule, classify, type Verdict } from '../../core/devices/policy';
import { write } from '../../core/devices/policy/verdict';
import { parseCommand } from '../../core/devices/terminal';
import type { Platform } from '../../core/platforms';
import type { Idle } from './position';
import { inFolderOf } from './prompts';

const MAX_SHELL_LINE = 1000;
const MAX_DEVICE_LINES = 200;
const HISTORY_EXPANSION = /^\s*\^|![^ =]/;

/**
 * Returns the lines to type. Refuses input that the terminal would change into something that the policy did not check.
 */
export function linesToType(platform: Platform | null, command: string): string[] {
  if (platform === 'linux') return [shellLine(command.trim())];
  const lines = parseCommand(command);
  if (lines.length > MAX_DEVICE_LINES) {
    throw new Refusal('too-large', `command: at most ${MAX_DEVICE_LINES} lines are typed in one call`);
  }
  if (lines.some(({ isAnswer }) => isAnswer)) {
    throw new Refusal(
      'invalid',
      'command: in a terminal, questions are left to its user. Leave out @answer.',
    );
  }
  return lines.map(({ text }) => text);
}

function shellLine(line: string): string {
  if (!/^[ -~]+$/.test(line) || line.length > MAX_SHELL_LINE) {
    throw new Refusal(
      'invalid',
      `command: a shell is typed one line of up to ${MAX_SHELL_LINE} printable ASCII characters, with no tabs`,
    );
  }
  if (HISTORY_EXPANSION.test(line)) {
    throw new Refusal(
      'invalid',
      'command: an interactive shell replaces "!" and a leading "^" from its history',
    );
  }
  return line;
}

/** The policy assumes a fresh login. In any other state, a command that it classifies as a read may not be one. */
export function classifyAtPrompt(
  { prompt, doubt }: Idle,
  platform: Platform | null,
  command: string,
  rules: CommandRule[],
): Verdict {
  const verdict = classify(platform, command, rules);
  const inFolder = platform === 'linux' ? classify(platform, inFolderOf(prompt, command), rules) : verdict;
  const danger = [verdict, inFolder].find((candidate) => candidate.class === 'dangerous');
  if (danger) return danger;
  if (!doubt) return verdict.class === 'read-only' ? inFolder : verdict;
  const reason = verdict.class === 'write' ? verdict.reason : 'It would only read after a fresh login.';
  return { ...verdict, ...write(`${reason} ${doubt.reason}`) };
}
