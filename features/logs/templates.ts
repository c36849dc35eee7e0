import { crc32 } from 'node:zlib';
import type { LogEntry } from './line';

const ANY = '<*>';
const MAX_CHARACTERS = 600;
const MAX_WORDS = 40;
/** Fewer values in one place are kept apart, as "up" and "down" must be. */
const VALUES_OF_A_VARIABLE = 5;

const VALUE = /[^\s=,;()[\]"']+/g;
const VARIES = /\d/;

/** The start of a message, with each value that holds a digit left open. A vendor's %MNEMONIC stays. */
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

/** Also leaves open the words that vary without holding a digit, such as user names. */
export function generalise(items: Templated[]): string[] {
  const rows = items.map(({ family, template }) => ({ family, words: template.split(/\s/, MAX_WORDS) }));
  for (let place = 1; place < MAX_WORDS; place++) {
    const alike = new Map<string, string[][]>();
    for (const { family, words } of rows.filter((row) => place < row.words.length)) {
      const key = `${family} ${words.with(place, ANY).join(' ')}`;
      const group = alike.get(key) ?? [];
      group.push(words);
      alike.set(key, group);
    }
    for (const group of alike.values()) {
      if (new Set(group.map((words) => words[place])).size < VALUES_OF_A_VARIABLE) continue;
      for (const words of group) words[place] = ANY;
    }
  }
  return rows.map(({ words }) => words.join(' '));
}
