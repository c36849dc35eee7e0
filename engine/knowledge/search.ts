import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { sliceWhole } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { type DocumentRow, documentRow, ROW_COLUMNS, readableDocuments } from './documents';

const PASSAGE_LENGTH = 1500;
const MAX_TERMS = 20;
const EXCERPT = { before: 80, after: 220 };

/** Stop words, which are removed from a query unless they are quoted or the query has no other words. */
const STOP_WORDS = new Set(
  'a an and are at be can do does for how i if in is it my of on or our the to we what when which why with'.split(
    ' ',
  ),
);

/**
 * Postgres would parse `Gi0/1` as a path and skip `<neighbor>` as a tag, and its idea of a letter depends on
 * the locale. So it gets only lower-case words, each at its original offset in the text.
 */
function wordsOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, (other) => ' '.repeat(other.length));
}

/**
 * Splits at a paragraph break if there is one nearby, or else at a line or word. The passages add up to the
 * whole text.
 */
export function passagesOf(text: string): { start: number; text: string }[] {
  const passages = [];
  for (let start = 0; start < text.length; ) {
    const reach = sliceWhole(text, start, start + PASSAGE_LENGTH);
    const isLast = start + reach.length === text.length;
    const cut = ['\n\n', '\n', ' ']
      .map((gap) => reach.lastIndexOf(gap))
      .find((at) => at > PASSAGE_LENGTH / 3);
    const passage = isLast || cut === undefined ? reach : reach.slice(0, cut + 1);
    passages.push({ start, text: passage });
    start += passage.length;
  }
  return passages;
}

/**
 * The heading weighs more than the text, and counts as part of the first passage. Words are also kept as they are
 * written, because the start of a word may be longer than its stem.
 */
export async function indexDocument(tx: Db, id: number, heading: string, text: string): Promise<void> {
  const passages = passagesOf(text);
  await tx.run`delete from document_passages where document_id = ${id}`;
  await tx.run`
    insert into document_passages (document_id, start, text, words, vector)
    select ${id}, start, text, words,
      setweight(to_tsvector('runbooks', heading), 'A') || to_tsvector('runbooks', words)
        || strip(to_tsvector('simple', heading || ' ' || words))
    from unnest(${passages.map((passage) => passage.start)}::integer[], ${passages.map((passage) => passage.text)}::text[],
      ${passages.map((passage) => wordsOf(passage.text))}::text[]) as passage (start, text, words),
      lateral (select case when start = 0 then ${wordsOf(heading)} else '' end as heading) as first`;
}

interface Term {
  words: string;
  /** Whether it also matches the longer words that begin with it. */
  isStart: boolean;
}

/** Three letters or more, and nothing else. An address or a port's name is matched whole, as is quoted text. */
const WORD_START = /^[\p{L}\p{M}]{3,}\*?$/u;

/** Splits a query into phrases: quoted text, or the parts of one word such as `10.0.0.1`. */
function termsOf(query: string): Term[] {
  const typed = (
    query
      .normalize()
      .toLowerCase()
      .match(/["“][^"”]*["”]|\S+/g) ?? []
  ).filter((term) => wordsOf(term).trim());
  const significant = typed.filter((term) => !STOP_WORDS.has(term));
  const terms = new Map(
    (significant.length > 0 ? significant : typed).map((term) => [
      wordsOf(term).trim(),
      WORD_START.test(term),
    ]),
  );
  if (terms.size > MAX_TERMS) throw new Refusal('invalid', `query: give ${MAX_TERMS} words at most`);
  return [...terms].map(([words, isStart]) => ({ words, isStart }));
}

export const documentSearchRequest = z.object({
  query: z
    .string()
    .trim()
    .min(1)
    .max(500)
    .describe('Words or their starts, of which any may match, and "exact phrases"'),
  limit: z.int().min(1).max(100).default(10),
});

export const searchHit = documentRow.extend({
  excerpt: z.string(),
  offset: z.int().describe('Where the passage with the excerpt begins'),
});

interface Hit extends DocumentRow {
  offset: number;
  text: string;
  /** The passage's words, with `<` before each that matches. */
  marked: string;
  /** Where a word begins with the term. `marked` misses one whose stem is shorter than the term. */
  startAt: number;
}

/**
 * Returns the best matches first. A term weighs more if it is rare among the documents that the actor may
 * read, and a whole word weighs more than the start of one.
 */
export async function searchDocuments(
  db: Db,
  actor: Actor,
  { query, limit }: z.output<typeof documentSearchRequest>,
): Promise<z.output<typeof searchHit>[]> {
  const terms = termsOf(query);
  const hits = await db.all<Hit>`
    with terms as materialized (
      select number, words as sought, whole,
        case when is_start then whole || to_tsquery('simple', words || ':*') else whole end as term
      from unnest(${terms.map(({ words }) => words)}::text[], ${terms.map(({ isStart }) => isStart)}::boolean[])
        with ordinality as typed (words, is_start, number), phraseto_tsquery('runbooks', words) as whole),
    matches as (
      select number, document_id, start, (vector @@ whole)::integer + ts_rank(vector, whole) as rank
      from terms join document_passages on vector @@ term),
    readable as materialized (
      select documents.id from ${readableDocuments(actor)} where documents.id in (select document_id from matches)),
    weighed as (
      select number, document_id, max(rank) as rank, count(*) as spread,
        ln(1 + (select count(*) from readable)::float / count(*) over (partition by number)) as weight
      from matches where document_id in (select id from readable) group by number, document_id),
    best as (
      select document_id, sum(weight * (1 + rank)) as score from weighed
      group by document_id order by score desc, document_id desc limit ${limit}),
    passages as (
      select document_id, start, score, sum(weight) as weight, (array_agg(number order by weight desc, spread, number))[1] as number
      from best join matches using (document_id) join weighed using (number, document_id) group by document_id, start, score)
    select ${ROW_COLUMNS}, start as "offset", passage.text, strpos(' ' || words, ' ' || sought) - 1 as start_at,
      ts_headline('runbooks', words, term, 'HighlightAll=true, StartSel=<, StopSel=>') as marked
    from (select distinct on (document_id) * from passages order by document_id, weight desc, start) chosen
    join terms using (number) join document_passages passage using (document_id, start)
    join (${readableDocuments(actor)}) on documents.id = chosen.document_id
    order by score desc, documents.id desc`;
  return hits.map(({ text, marked, startAt, ...hit }) => ({
    ...hit,
    excerpt: excerptOf(text, marked.includes('<') ? marked.indexOf('<') : startAt),
  }));
}

function excerptOf(text: string, matchAt: number): string {
  const start = Math.max(matchAt - EXCERPT.before, 0);
  const end = matchAt + EXCERPT.after;
  const words = sliceWhole(text, start, end).split(/\s+/);
  if (start > 0 && words.length > 2) words[0] = '…';
  if (end < text.length && words.length > 2) words[words.length - 1] = '…';
  return words.join(' ').trim();
}
