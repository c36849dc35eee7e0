/** A selection as SQL conditions, on each level of the store: a block, a group in it, and a line. */
import { allOf, joined, type Sql, sql } from '../../core/store/sql';
import { SEARCHED } from './blocks';
import type { Scope, Selection } from './filter';
import { LEVELS } from './line';
import { GAP, lettersOf, placesOf, wordForNode, wordsOf } from './own-words';
import { parseSearch } from './search-text';

/** A shorter word is in so many lines that looking it up saves nothing. */
const SHORTEST_WORD = 3;

export function lineMatches(selection: Selection): Sql {
  const { log, since, until, scope, host, text = '' } = selection;
  return allOf(
    scope && sql`object_id = any(${log === 'events' ? scope.objectIds : scope.nodeIds}::integer[])`,
    sql`time between ${since} and ${until}`,
    kindMatches(selection),
    equals(sql`host`, host),
    ...parseSearch(text).map(({ choices, excluded }) => {
      const found = choices.map((phrase) => contains(SEARCHED, phrase));
      return sql`(${joined(found, ' or ')}) <> ${excluded}`;
    }),
  );
}

/** Every block that has a matching line meets this. */
export function blockMayMatch(selection: Selection): Sql {
  const { log, minSeverity } = selection;
  return allOf(
    overlaps(selection),
    log && sql`${log} = any(logs)`,
    minSeverity && sql`worst <= ${LEVELS.indexOf(minSeverity)}`,
  );
}

/** Every group that has a matching line meets this. */
export function groupMayMatch(selection: Selection): Sql {
  return allOf(
    kindMatches(selection),
    ...parseSearch(selection.text ?? '').map(({ choices, excluded }) =>
      excluded ? sql`not (${inEveryLine(choices)})` : joined(choices.map(hasLettersOf), ' or '),
    ),
    overlaps(selection),
  );
}

/** Of the groups that may match, one that meets this has only matching lines. */
export function groupMatchesWhole({ since, until, scope, host, text = '' }: Selection): Sql {
  return allOf(
    sql`${host === undefined} and earliest >= ${since} and latest <= ${until}`,
    scope &&
      sql`not exists (
        select from unnest(object_ids) as id where id is null or not id = any(${scope.nodeIds}::integer[]))`,
    ...parseSearch(text).map(({ choices, excluded }) =>
      excluded ? sql`not (${joined(choices.map(maybeInSomeLine), ' or ')})` : inEveryLine(choices),
    ),
  );
}

/** An array with the places of a group's lines that may match. It has all those that do. */
export function placesToRead(selection: Selection): Sql {
  const needs = neededWords(selection);
  const words = needs.flat();
  const bits = needs.flatMap((choices, index) => choices.map(() => 1 << index));
  // Each need has one bit. Those that the shared text meets are met in every line, and the others are `open`.
  // Adding '' fetches the own words once, instead of once for each word.
  return sql`(
    select case when open = 0 then places::integer[] else (
      select array(
        select place from unnest(${bits}::integer[], ${words}::text[]) as sought(bit, word),
          lateral (${placesOf(sql`fetched`, sql`lower(word)`)}) found
        where bit & open <> 0 group by place having bit_or(bit) = open and place >= 0)
      from (select own_words || '' as fetched offset 0) once) end
    from (
      select ${2 ** needs.length - 1}::integer & ~coalesce(bit_or(bit), 0) as open
      from unnest(${bits}::integer[], ${words}::text[]) as sought(bit, word)
      where strpos(lower(shared_text), lower(word)) > 0) needs)`;
}

/** A matching line has at least one word of each list. There are few enough lists for each to have a bit. */
function neededWords({ scope, host, text = '' }: Selection): string[][] {
  const wanted = parseSearch(text).flatMap(({ choices, excluded }) => (excluded ? [] : [choices]));
  const longestOf = (phrase: string): string => wordsOf(phrase).sort((a, b) => b.length - a.length)[0] ?? '';
  const needs = [...wanted, [host ?? '']].flatMap((choices) =>
    choices.length === 1 ? choices.flatMap(wordsOf).map((word) => [word]) : [choices.map(longestOf)],
  );
  if (scope?.fewNodes) needs.unshift(scope.fewNodes.map(wordForNode));
  return needs.filter((words) => words.every(({ length }) => length >= SHORTEST_WORD)).slice(0, 30);
}

/** The columns that a group has in common with each of its lines. */
function kindMatches({ log, minSeverity, facility, app, code }: Selection): Sql {
  return allOf(
    minSeverity && sql`severity <= ${LEVELS.indexOf(minSeverity)}`,
    log && sql`log = ${log}`,
    equals(sql`facility`, facility),
    equals(sql`app`, app),
    equals(sql`code`, code),
  );
}

/** Whether a block or a group reaches into the period and the scope. */
function overlaps({ since, until, scope }: Selection): Sql {
  return allOf(sql`latest >= ${since} and earliest <= ${until}`, scope && hasNodeIn(scope));
}

/** `&&` compares every pair, which is faster for a few nodes and far slower for many. */
function hasNodeIn({ fewNodes, nodeIds }: Scope): Sql {
  return fewNodes
    ? sql`object_ids && ${fewNodes}::integer[]`
    : sql`exists (select from unnest(object_ids) as id where id = any(${nodeIds}::integer[]))`;
}

function inEveryLine(choices: string[]): Sql {
  const shared = choices.map(
    (phrase) => sql`${!phrase.includes(GAP)} and ${contains(sql`shared_text`, phrase)}`,
  );
  return joined(shared, ' or ');
}

function hasLettersOf(phrase: string): Sql {
  return allOf(...lettersOf(phrase).map((run) => sql`strpos(letters, lower(${run})) > 0`));
}

function maybeInSomeLine(phrase: string): Sql {
  return allOf(
    hasLettersOf(phrase),
    ...wordsOf(phrase).map(
      (word) => sql`strpos(lower(shared_text), lower(${word})) > 0 or strpos(own_words, lower(${word})) > 0`,
    ),
  );
}

function equals(column: Sql, value?: string): Sql | undefined {
  return value === undefined
    ? undefined
    : sql`${folded(column, value)} = ${folded(sql`${value}::text`, value)}`;
}

function contains(text: Sql, phrase: string): Sql {
  return sql`strpos(${folded(text, phrase)}, ${folded(sql`${phrase}::text`, phrase)}) > 0`;
}

/** Converts to lower case. For ASCII text, the C collation does this several times faster. */
function folded(text: Sql, sought: string): Sql {
  return /^\p{ASCII}*$/u.test(sought) ? sql`lower(${text} collate "C")` : sql`lower(${text})`;
}
