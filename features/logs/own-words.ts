/**
 * The text of lines that are alike is kept in two parts: what they all share, and each line's own words. The own words
 * of a group are one string, so that Postgres searches hundreds of lines in one call. In it, each line ends with a line
 * feed and one private-use character, which gives the line's place.
 */
import { type Sql, sql } from '../../core/store/sql';

/** There are 6,400 private-use characters from here on, so a block cannot have more lines than that. */
const FIRST_PLACE = 0xe000;
const BETWEEN_WORDS = /[ \n\ue000-\uf8ff]/;

/** In shared text, this stands wherever the lines differ. */
export const GAP = '\n';

export interface PlacedLine {
  place: number;
  objectId: number | null;
  text: string;
}

/** The parts of a phrase that can be looked up one by one. A line that has the phrase has them all. */
export function wordsOf(phrase: string): string[] {
  return phrase.split(BETWEEN_WORDS).filter(Boolean);
}

/** The distinct runs of letters. Each run in a phrase is part of a run in any line that has the phrase. */
export function lettersOf(text: string): string[] {
  return [...new Set(text.match(/\p{L}{4,}/gu))];
}

/** A line's node counts as one of its own words, so that the lines of a node are found as those with a word are. */
export function wordForNode(id: number): string {
  return `@${id};`;
}

export function splitText(lines: PlacedLine[]): { sharedText: string; ownWords: string } {
  const rows = lines.map(({ text }) => text.split(' '));
  const width = Math.min(...rows.map(({ length }) => length));
  const shared = Array.from({ length: width }, (_, column) => sharedPart(rows, column));
  const own = lines.map(({ place, objectId }, index) => {
    const words = rows[index]?.filter((_, column) => shared[column]?.endsWith(GAP) ?? true) ?? [];
    if (objectId !== null) words.push(wordForNode(objectId));
    return `${words.join(' ').replaceAll('\n', ' ')}\n${String.fromCharCode(FIRST_PLACE + place)}`;
  });
  return { sharedText: shared.join(' '), ownWords: own.join('') };
}

/** The word that all rows have in a column. If they differ, it is the start that they share, and a gap. */
function sharedPart(rows: string[][], column: number): string {
  const first = rows[0]?.[column] ?? '';
  let start = first;
  let differs = false;
  for (const { [column]: word = '' } of rows) {
    if (word === first) continue;
    differs = true;
    while (!word.startsWith(start)) start = start.slice(0, -1);
  }
  // Half of a surrogate pair is not text.
  return differs ? start.replace(/[\ud800-\udbff]$/, '') + GAP : first;
}

/**
 * A query for the `place` of each line that has `word`, in lower case, among its own words. A line that has the word
 * more than once also gives negative places.
 */
export function placesOf(ownWords: Sql, word: Sql): Sql {
  // The first line feed after the word ends its line.
  return sql`
    select ascii(split_part(unnest((string_to_array(${ownWords}, ${word}))[2:]), E'\\n', 2)) - ${FIRST_PLACE} as place`;
}
