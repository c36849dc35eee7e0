import { abbreviationsOf } from '../../../common/abbreviations';
import { entries, words } from '../wildcard';

/**
 * What a device's command line means. Lists have commas between commands. A command matches by its first
 * words: `rel[oad]` is any abbreviation from `rel` on, `a|b` a choice, `*` any word and `...` any words,
 * and `$` is the end of the line.
 */
export interface Dialect {
  reads: string;
  /** Reads that load the device. */
  heavy: string;
  /** Each key ends the sentence "It ...". These go before `reads`, and anything unlisted is a write too. */
  writes: Record<string, string>;
  dangerous: Record<string, string>;
  /** Writes that only look dangerous. */
  recoverable?: string;
  /** Words that run the rest of the line from another mode. */
  prefixes?: string;
  /** Commands that hand the rest of the line to a Linux shell. */
  shells?: string;
  /** A whole command that is meant for the Linux shell of the device's host, and is classified as a script. */
  shellCommand?: RegExp;
  /** Output filters that take a pattern, in which `|` is a choice. */
  searches: string;
  /** Other output filters that only change what is shown. */
  filters: string;
  /** Output filters from which on the line is a real shell pipeline. */
  shellFilters?: string;
  /** Whether a search takes the whole rest of the line as its pattern, spaces, `|` and `>` included. */
  searchTakesLine?: boolean;
}

function fits(choices: string, word: string): boolean {
  return choices.split('|').some((choice) => {
    if (choice.endsWith('*')) return word.startsWith(choice.slice(0, -1));
    return word[0] === choice[0] && abbreviationsOf(choice).includes(word);
  });
}

function matchFrom(pattern: string[], typed: string[], start: number): number | undefined {
  let position = start;
  for (const [index, expected] of pattern.entries()) {
    if (expected === '$') return position === typed.length ? position : undefined;
    if (expected === '...') {
      const gap = pattern.indexOf('...', index + 1);
      const next = pattern.slice(index + 1, gap < 0 ? undefined : gap);
      position = typed.findIndex((_, from) => from >= position && matchFrom(next, typed, from) !== undefined);
      if (position < 0) return undefined;
      continue;
    }
    const word = typed[position++];
    if (word === undefined || !fits(expected, word.toLowerCase())) return undefined;
  }
  return position;
}

/** How many of the typed words a command of the list covers, or undefined when none matches. */
export function matchCommand(list: string | undefined, typed: string[]): number | undefined {
  return entries(list ?? '')
    .map((pattern) => matchFrom(words(pattern), typed, 0))
    .find((length) => length !== undefined);
}

export function findEffect(table: Record<string, string>, typed: string[]): string | undefined {
  return Object.entries(table).find(([, list]) => matchCommand(list, typed) !== undefined)?.[0];
}

export const REBOOTS = 'reboots or stops the device, or a part of it';
export const ERASES = "erases the device's configuration, keys or storage";
export const FLOODS = 'turns on all debugging, which can overload the device';
export const CONFIGURES = 'enters configuration mode';
export const SAVES = 'saves or copies a configuration or file';
export const CLEARS = 'clears counters, tables or sessions';
export const DEBUGS = 'changes debugging';
export const DELETES = 'deletes files';
export const SHOWS_KEYS = 'may show a private key';
