import { z } from 'zod';

const MAX_CHOICES = 20;

export interface Term {
  /** The line must contain at least one of these. */
  choices: string[];
  excluded: boolean;
}

const TERM = /(-?)((?:"[^"]*"|\S)+)/g;
const CHOICE = /(?:"[^"]*"|[^|])+/g;

export function parseSearch(text: string): Term[] {
  return [...text.matchAll(TERM)].map(([, minus, term = '']) => {
    const choices = (term.match(CHOICE) ?? [term]).map((choice) => choice.replace(/^"(.+)"$/s, '$1'));
    return { choices, excluded: minus === '-' };
  });
}

export const searchText = z
  .string()
  .max(500)
  .refine(
    (text) => text.length > 500 || parseSearch(text).flatMap(({ choices }) => choices).length <= MAX_CHOICES,
    `Use at most ${MAX_CHOICES} words, or put a phrase in double quotes`,
  )
  .describe('Parts of words that must all occur, in any case. "a phrase", either|or, -without. Not a regex');

/** The same test as the SQL query, for a line that is not stored yet. The returned function takes lower-case text. */
export function matcherFor(text: string): (lowered: string) => boolean {
  const terms = parseSearch(text.toLowerCase());
  return (lowered) =>
    terms.every(({ choices, excluded }) => choices.some((choice) => lowered.includes(choice)) !== excluded);
}
