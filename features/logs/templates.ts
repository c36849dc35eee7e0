import { crc32 } from 'node:zlib';
import type { LogEntry } from './line';

const ANY = '<*>';
const MAX_CHARACTERS = 600;
const MAX_WORDS = 40;
/** A word with fewer values than this is not treated as a variable, so that "up" and "down" stay separate. */
const VALUES_OF_A_VARIABLE = 5;

const VALUE = /[^\s=,;()[\]"']+/g;
const VARIES = /\d/;

/** The start of a message, with a wildcard for each value that contains a digit. A vendor's %MNEMONIC is kept. */
export function templateOf(message: string): string {
  return message
    .slice(0, MAX_CHARACTERS)
    .replace(VALUE, (value) => (VARIES.test(value) && !value.startsWith('%') ? ANY : value))
    .replace(/\s{2,}/g, ' ');
}

export function patternOf({ log, app, code, message }: LogEntry): number {
  return crc32(`${log} ${app} ${code} ${templateOf(message)}`) | 0;
}

export interface Templated {
  /** Only templates of one family are joined. */
  family: string;
  template: string;
}

/** Also puts wildcards in place of words that vary but contain no digit, such as user names. */
export function generalise(items: Templated[]): string[] {
  const rows = items.map(({ family, template }) => ({ family, words: template.split(/\s/, MAX_WORDS) }));
  for (let position = 1; position < MAX_WORDS; position++) {
    const alike = new Map<string, string[][]>();
    for (const { family, words } of rows.filter((row) => position < row.words.length)) {
      const key = `${family} ${words.with(position, ANY).join(' ')}`;
      const group = alike.get(key) ?? [];
      group.push(words);
      alike.set(key, group);
    }
    for (const group of alike.values()) {
      if (new Set(group.map((words) => words[position])).size < VALUES_OF_A_VARIABLE) continue;
      for (const words of group) words[position] = ANY;
    }
  }
  return rows.map(({ words }) => words.join(' '));
}
