import { RE2JS } from 're2js';
import { z } from 'zod';
import { Pattern, patternError } from '../common/pattern';
import { COVER } from './placeholder';
import { type Finder, findThrough, lineAt, lineText, type Span } from './spans';
import { CONTINUATION, findInTerminalWraps } from './wraps';

const LINE_WITHOUT_PLACEHOLDERS = new RegExp(`[^\\r\\n${COVER}]+`, 'g');

/** A user's own pattern, in RE2's syntax. */
export const redactionPattern = z
  .string()
  .max(1000, { abort: true })
  .superRefine((pattern, context) => {
    const fault = patternError(pattern);
    if (fault) context.addIssue(fault);
    else if (RE2JS.compile(pattern).matches('')) context.addIssue('The pattern must not match empty text');
  });

/** Each pattern is tried on each line. It hides what its groups capture or, having none, all that it matches. */
export function compileUserPatterns(sources: string[]): Finder {
  const patterns = sources.map((source) => new Pattern(source));
  if (patterns.length === 0) return () => [];
  const find: Finder = (text) =>
    patterns.flatMap(
      (pattern) => pattern.searchIn(text, (compiled) => inLines(compiled, text)) ?? allOf(text),
    );
  return (text) => findThrough(text, CONTINUATION, find).concat(findInTerminalWraps(text, find));
}

function inLines(pattern: RE2JS, text: string): Span[] {
  const spans: Span[] = [];
  for (let position = 0; position < text.length; ) {
    const line = lineAt(text, position);
    collect(pattern, lineText(text, line), line.start, spans);
    position = line.end + 1;
  }
  return spans;
}

/** Text that could not be searched in time may hold a secret anywhere. */
function allOf(text: string): Span[] {
  return [...text.matchAll(LINE_WITHOUT_PLACEHOLDERS)].map(({ 0: line, index }) => ({
    start: index,
    end: index + line.length,
  }));
}

function collect(pattern: RE2JS, line: string, offset: number, spans: Span[]): void {
  if (!pattern.test(line)) return;
  const matcher = pattern.matcher(line);
  const groups = pattern.groupCount();
  while (matcher.find()) {
    for (let group = Math.min(1, groups); group <= groups; group++) {
      const span = { start: offset + matcher.start(group), end: offset + matcher.end(group) };
      if (span.end > span.start) spans.push(span);
    }
  }
}
