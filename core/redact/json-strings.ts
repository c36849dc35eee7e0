import { countUpTo, type Finder, findThrough, type Span, shift } from './spans';

const LOOKS_LIKE_JSON = /": ?["[{]|^[\s[]{0,200}"/;
const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;

const decode = (sequence: string): string => JSON.parse(`"${sequence}"`) as string;

/**
 * A JSON string may hold a whole configuration, with `\n` for its line ends. So each is searched as a text of
 * its own, and of the spans found in the `line` as a whole, those that start within a string are dropped:
 * they would run over escapes and closing quotes.
 */
export function findInJsonStrings(line: string, outer: Span[], find: Finder): Span[] {
  if (!LOOKS_LIKE_JSON.test(line)) return outer;
  const strings = stringsIn(line);
  const starts = strings.map((string) => string.start);

  const kept = outer.filter((span) => {
    const string = strings[countUpTo(starts, span.start) - 1];
    return !string || span.start > string.end || (span.start === string.start && span.end === string.end);
  });
  const inner = strings.flatMap(({ start, end }) =>
    findThrough(line.slice(start, end), ESCAPE, find, decode).map((span) => shift(span, start)),
  );
  return inner.concat(kept);
}

/** The contents of each string, of which the last may be cut short. */
function stringsIn(line: string): Span[] {
  const strings: Span[] = [];
  for (let start = line.indexOf('"') + 1; start > 0; ) {
    let end = start;
    while (end < line.length && line[end] !== '"') end += line[end] === '\\' ? 2 : 1;
    strings.push({ start, end: Math.min(end, line.length) });
    start = line.indexOf('"', end + 1) + 1;
  }
  return strings;
}
