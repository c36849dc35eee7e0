/** The characters from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
  /** The secret as it reads without wraps and escapes. */
  value?: string;
}

export type Finder = (text: string) => Span[];

export function shift(span: Span, by: number): Span {
  return { start: span.start + by, end: span.end + by, value: span.value };
}

/** In order, with overlapping spans made one. */
export function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { start: last.start, end: span.end };
  }
  return merged;
}

/** How many of the ascending `positions` are at or before `position`. */
export function countUpTo(positions: number[], position: number): number {
  let low = 0;
  let high = positions.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((positions[middle] ?? 0) <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Searches the text as it reads with each match of `noise` decoded or else removed, and gives the spans in the text as it is. */
export function findThrough(
  text: string,
  noise: RegExp,
  find: Finder,
  decode?: (match: string) => string,
): Span[] {
  const replace = decode ?? ((): string => '');
  const clean = text.replace(noise, replace);
  const spans = find(clean);
  if (spans.length === 0) return spans;

  const positions: number[] = [];
  const removed = [0];
  let total = 0;
  for (const match of text.matchAll(noise)) {
    total += match[0].length - replace(match[0]).length;
    positions.push(match.index + match[0].length - total);
    removed.push(total);
  }
  const original = (position: number): number => position + (removed[countUpTo(positions, position)] ?? 0);
  return spans.map(({ start, end, value = clean.slice(start, end) }) => {
    // A wrap just after the span stays outside it; an escape that is its last character is all inside.
    return { start: original(start), end: decode ? original(end) : original(end - 1) + 1, value };
  });
}

/** The line that holds `position`, without its line feed. */
export function lineAt(text: string, position: number): Span {
  const start = position === 0 ? 0 : text.lastIndexOf('\n', position - 1) + 1;
  const end = text.indexOf('\n', position);
  return { start, end: end < 0 ? text.length : end };
}

/** The text of a line, without the carriage returns that a terminal puts at its end. */
export function lineText(text: string, line: Span): string {
  let end = line.end;
  while (end > line.start && text[end - 1] === '\r') end--;
  return text.slice(line.start, end);
}
