import type { Db } from '../store/db';

/**
 * The nodes that a text mentions by name, alias or address, in that text's order. Only users who can see them may read the text.
 */
export function nodesMentionedIn(db: Db, text: string): Promise<number[]> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_.:-]+/gu) ?? [];
  // A name may end a sentence, have a port, or be the first label of a domain name.
  const candidates = words.flatMap((word) => [
    word,
    word.replace(/[.:]$/, ''),
    ...word.split(':'),
    ...word.split(/[.:]/, 1),
  ]);
  return db.column<number>`
    select objects.id from unnest(${[...new Set(candidates)]}::text[]) with ordinality as words (word, place)
    join objects on lookup_keys(name, aliases, address) @> array[word] where class = 'node'
    group by objects.id order by min(place), objects.id`;
}
