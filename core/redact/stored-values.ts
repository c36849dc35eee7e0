import { findThrough, type Span } from './spans';
import { isEverydayWord } from './values';
import { ANY_WRAP } from './wraps';

export interface StoredValues {
  find(text: string): Span[];
  /** The most characters that one value can take up, however it is wrapped. */
  reach: number;
}

const PREFIX = 4;
const FILTER_MASK = (1 << 20) - 1;
/** A shorter value counts only as a whole word. */
const DISTINCTIVE_LENGTH = 8;
const LONGEST_WRAP = 20;

/** Five bits a character, so that the mask leaves just the last PREFIX characters in the hash. */
const roll = (hash: number, code: number): number => ((hash << 5) ^ (code & 31)) & FILTER_MASK;

/** One pass over the text finds any number of values: a rolling hash picks the places to look one up. */
export function indexStoredValues(secrets: string[]): StoredValues {
  // Line wraps are removed from the text before the search, so they must be removed from the values too.
  const spellings = secrets.flatMap(spellingsOf).flatMap((value) => [value, `${value}\n`]);
  const unwrapped = spellings.map((value) => value.replace(ANY_WRAP, ''));
  const values = new Set(unwrapped.filter((value) => value.length >= PREFIX));
  if (values.size === 0) return { find: () => [], reach: 0 };

  const filter = new Uint8Array(FILTER_MASK + 1);
  const lengthsByPrefix = new Map<string, Set<number>>();
  let longest = 0;
  for (const value of values) {
    const prefix = value.slice(0, PREFIX);
    filter[prefix.split('').reduce((hash, character) => roll(hash, character.charCodeAt(0)), 0)] = 1;
    lengthsByPrefix.set(prefix, (lengthsByPrefix.get(prefix) ?? new Set<number>()).add(value.length));
    longest = Math.max(longest, value.length);
  }

  function findUnwrapped(text: string): Span[] {
    const spans: Span[] = [];
    let hash = 0;
    for (let index = 0; index < text.length; index++) {
      hash = roll(hash, text.charCodeAt(index));
      if (filter[hash] === 0) continue;
      const start = index + 1 - PREFIX;
      for (const length of lengthsByPrefix.get(text.slice(start, index + 1)) ?? []) {
        const end = start + length;
        if (end <= text.length && values.has(text.slice(start, end))) spans.push({ start, end });
      }
    }
    return spans;
  }

  return {
    find: (text) => findThrough(text, ANY_WRAP, findUnwrapped).filter((span) => standsOut(text, span)),
    reach: longest * LONGEST_WRAP,
  };
}

function standsOut(text: string, { start, end }: Span): boolean {
  if (end - start >= DISTINCTIVE_LENGTH) return true;
  const before = text.slice(Math.max(0, start - 2), start);
  return !/(?<!\\)[a-z0-9]$/i.test(before) && !/[a-z0-9]/i.test(text.charAt(end));
}

/** A value as typed, and as a URL, JSON or base64 spell it. A key counts line by line, as any part may show. */
function spellingsOf(secret: string): string[] {
  const value = secret.trim();
  if (value.includes('\n')) {
    const lines = value.split('\n').map((line) => line.trim());
    return lines.filter((line) => line.length >= DISTINCTIVE_LENGTH && !/^-----|^[\w-]+: /.test(line));
  }
  if (isEverydayWord(value)) return [];
  return [
    value,
    encodeURIComponent(value.toWellFormed()),
    JSON.stringify(value).slice(1, -1),
    Buffer.from(value).toString('base64'),
  ];
}
