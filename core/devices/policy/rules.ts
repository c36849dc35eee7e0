import { type CommandClass, type Verdict, worst } from './verdict';
import { matchesSequence, matchesWildcard, words } from './wildcard';

/** An administrator's rule for the platform whose command is being classified. */
export interface PlatformRule {
  pattern: string;
  class: CommandClass;
  reason: string;
}

export interface Spelling {
  /** The command as typed. Absent when part of it is only known at run time: no rule may then allow it. */
  exact?: string[];
  /** Other ways to read the command. Only rules that restrict a command are tried on these. */
  loose: string[][];
  /** Device CLIs ignore letter case and accept any abbreviation. */
  abbreviated?: boolean;
}

function matches(rule: PlatformRule, { exact, loose, abbreviated }: Spelling): boolean {
  const restricts = rule.class !== 'read-only';
  const readings = [...(exact ? [exact] : []), ...(restricts ? loose : [])];
  const same = (expected: string, word: string): boolean => {
    if (!abbreviated) return matchesWildcard(expected, word);
    const [full, typed] = [expected.toLowerCase(), word.toLowerCase()];
    return matchesWildcard(full, typed) || (restricts && full.startsWith(typed));
  };
  return readings.some((reading) => matchesSequence(words(rule.pattern), reading, same));
}

/** The strictest rule that matches one simple command replaces its built-in verdict, unless that is dangerous. */
export function applyRules(builtIn: Verdict, rules: PlatformRule[], spelling: Spelling): Verdict {
  if (builtIn.class === 'dangerous') return builtIn;
  const matching = rules.filter((rule) => matches(rule, spelling));
  if (matching.length === 0) return builtIn;
  return worst(
    matching.map((rule) => ({
      class: rule.class,
      reason: `An administrator's rule applies: ${rule.reason}`,
      heavy: builtIn.heavy && rule.class === 'read-only',
    })),
  );
}
