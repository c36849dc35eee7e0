import type { Db } from '../store/db';

/** The nodes that a text names, by name, alias or address. Whoever may not see them must not read it. */
export function nodesMentionedIn(db: Db, text: string): Promise<number[]> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_.:-]+/gu) ?? [];
  // A name may end a sentence, carry a port or be the first label of a longer one.
  const candidates = words.flatMap((word) => [
    word,
    word.replace(/[.:]$/, ''),
    ...word.split(':'),
    ...word.split(/[.:]/, 1),
  ]);
  return db.column<number>`
    select distinct objects.id from unnest(${[...new Set(candidates)]}::text[]) as word
    join objects on lookup_keys(name, aliases, address) @> array[word] where class = 'node'`;
}
