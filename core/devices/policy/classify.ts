import { definitionOf, isInteractive, PLATFORMS, type Platform } from '../../platforms';
import { shellCommandOf } from '../linux-shell';
import { MAX_LENGTH, OverLimit } from './limits';
import { classifyDeviceCommands } from './network/cli';
import type { CommandRule } from './rule-schema';
import { classifyScript } from './shell/script';
import { combineVerdicts, dangerous, mergeFacts, type Verdict, write } from './verdict';

/** Anything invisible but a space or a line break. A shell also takes tabs; a device completes words with them. */
const HIDDEN = /(?![ \n])[\p{C}\p{Z}]/gu;

function classifyByPlatform(platform: Platform, command: string, rules: CommandRule[]): Verdict[] {
  const shell = (script: string): Verdict[] => classifyScript(script, rules);
  if (!isInteractive(platform)) return shell(command);
  const { policy } = definitionOf(platform);
  const own = rules.filter((rule) => rule.platform === platform);
  if (typeof policy === 'function') return policy(command, own);
  if (policy.shellCommand?.test(command)) return shell(command);
  return classifyDeviceCommands(policy, command, own, shell);
}

function classifyOn(platform: Platform, command: string, rules: CommandRule[]): Verdict {
  const typed = isInteractive(platform);
  const text = typed ? command.replace(/\r\n?/g, '\n') : command;
  const hidden = (text.match(HIDDEN) ?? []).some((char) => char !== '\t' || typed);
  if (!hidden) return combineVerdicts(classifyByPlatform(platform, text, rules));
  // A terminal may drop such a character, take it for a space or start the line afresh.
  const readings = ['', ' ', '\n'].flatMap((replacement) =>
    classifyByPlatform(platform, text.replace(HIDDEN, replacement), rules),
  );
  const unclear = write(
    'The command holds control or invisible characters, so it may not do what it seems to.',
  );
  return combineVerdicts([
    { ...unclear, ...mergeFacts(readings) },
    ...readings.filter((verdict) => verdict.class === 'dangerous'),
  ]);
}

function classifyAnywhere(command: string, rules: CommandRule[]): Verdict {
  const verdicts: Verdict[] = [];
  for (const platform of PLATFORMS) {
    const verdict = classifyOn(platform, command, rules);
    verdicts.push(verdict);
    if (verdict.class === 'dangerous')
      return dangerous(`The node's platform is unknown. On ${platform}: ${verdict.reason}`);
  }
  const unknown = write("The node's platform is unknown, so no command can be shown to only read.");
  return { ...unknown, ...mergeFacts(verdicts) };
}

/** Says whether a command only reads, needs approval or must never run. It is never executed. */
export function classify(platform: Platform | null, command: string, rules: CommandRule[] = []): Verdict {
  try {
    if (command.length > MAX_LENGTH) throw new OverLimit(`is longer than ${MAX_LENGTH} characters`);
    const script = shellCommandOf(platform, command);
    if (script !== undefined) return classifyOn('linux', script, rules);
    return platform ? classifyOn(platform, command, rules) : classifyAnywhere(command, rules);
  } catch (error) {
    if (!(error instanceof OverLimit || error instanceof RangeError)) throw error;
    // The shell parser does not count every kind of nesting, and then runs out of stack.
    const excess = error instanceof OverLimit ? error.message : 'is nested too deeply';
    return dangerous(`The command ${excess}, which is too much to inspect. Send it in smaller parts.`);
  }
}
