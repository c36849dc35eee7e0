import { HINT, type Matcher, RULES, SECTIONS, type SectionMatcher } from './catalogue';
import { findInJsonStrings } from './json-strings';
import { type Finder, lineAt, lineText, type Span, shift } from './spans';
import { isNonSecretValue } from './values';

/** The sections that the next line may belong to, each with the indentation of its opening line. */
type OpenSections = Map<SectionMatcher, number>;

/** Finds secrets in whole lines. It remembers the sections left open, so a text may come in several parts. */
export function createScanner(onNetworkDevice: boolean, findNested?: Finder): Finder {
  const open: OpenSections = new Map();

  function scanLine(line: string): Span[] {
    const lower = line.toLowerCase();
    const isHinted = (entry: { hints: string[] }): boolean =>
      entry.hints.some((hint) => lower.includes(hint));

    closeSections(open, line);
    const inSections = [...open.keys()].flatMap((section) => findMatches(section, line, onNetworkDevice));
    for (const section of SECTIONS) {
      if (isHinted(section) && section.opens.test(line)) open.set(section, indentOf(line));
    }
    const spans = RULES.filter(isHinted).flatMap((rule) => findMatches(rule, line, onNetworkDevice));
    return inSections.concat(findNested ? findInJsonStrings(line, spans, findNested) : spans);
  }

  return (text) => {
    const spans: Span[] = [];
    let position = 0;
    while (position < text.length) {
      if (open.size === 0) {
        HINT.lastIndex = position;
        if (!HINT.test(text)) break;
        position = HINT.lastIndex - 1;
      }
      const line = lineAt(text, position);
      for (const span of scanLine(lineText(text, line))) spans.push(shift(span, line.start));
      position = line.end + 1;
    }
    return spans;
  };
}

const indentOf = (line: string): number => line.search(/\S|$/);

function closeSections(open: OpenSections, line: string): void {
  if (line.trim() === '') return;
  for (const [section, indent] of open) {
    const goesOn = section.lasts ? section.lasts.test(line) : indentOf(line) > indent;
    if (!goesOn) open.delete(section);
  }
}

function findMatches({ needs, patterns, accept }: Matcher, line: string, onNetworkDevice: boolean): Span[] {
  if (needs?.test(line) === false) return [];
  const spans: Span[] = [];
  for (const pattern of patterns) {
    // Not matchAll, which copies the expression for every line.
    for (let match = pattern.exec(line); match; match = pattern.exec(line)) {
      for (const group of match.indices?.slice(1) ?? []) {
        if (!group) continue;
        const span = withoutQuotes(line, { start: group[0], end: group[1] });
        const value = line.slice(span.start, span.end);
        if (!isNonSecretValue(value) && (accept?.(value, onNetworkDevice) ?? true)) spans.push(span);
      }
    }
  }
  return spans;
}

function withoutQuotes(line: string, { start, end }: Span): Span {
  const first = line[start];
  const isQuoted = end - start > 1 && (first === '"' || first === "'") && line[end - 1] === first;
  if (isQuoted) return { start: start + 1, end: end - 1 };
  const endsStatement = line[end - 1] === ';' && /^\s*(#|$)/.test(line.slice(end, end + 8));
  return { start, end: endsStatement ? end - 1 : end };
}
