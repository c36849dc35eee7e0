import type { Db } from '../store/db';

/**
 * The nodes that a text mentions by name, alias or address. Only users who can see them may read the text.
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
    select distinct objects.id from unnest(${[...new Set(candidates)]}::text[]) as word
    join objects on lookup_keys(name, aliases, address) @> array[word] where class = 'node'`;
}
