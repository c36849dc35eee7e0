import { RE2JS } from 're2js';
import { z } from 'zod';
import { messageOf } from '../common/errors';
import { type Finder, findThrough, lineAt, type Span, textOf } from './spans';
import { CONTINUATION, findInTerminalWraps } from './wraps';

/** A user's own pattern, in RE2's syntax: it has no backtracking, so no pattern can hang the process. */
export const redactionPattern = z
  .string()
  .max(1000)
  .superRefine((pattern, context) => {
    try {
      if (RE2JS.compile(pattern).matches('')) context.addIssue('The pattern must not match empty text');
    } catch (error) {
      context.addIssue(`Not an RE2 pattern, which has no lookaround or backreference: ${messageOf(error)}`);
    }
  });

/** Each pattern is tried on each line. It hides what its groups capture or, having none, all that it matches. */
export function compileUserPatterns(patterns: string[]): Finder {
  const compiled = patterns.map((pattern) => RE2JS.compile(pattern));
  if (compiled.length === 0) return () => [];
  const find: Finder = (text) => {
    const spans: Span[] = [];
    for (let position = 0; position < text.length; ) {
      const line = lineAt(text, position);
      for (const pattern of compiled) collect(pattern, textOf(text, line), line.start, spans);
      position = line.end + 1;
    }
    return spans;
  };
  return (text) => findThrough(text, CONTINUATION, find).concat(findInTerminalWraps(text, find));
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
