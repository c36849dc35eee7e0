/** Secrets that lie across line ends. */
import { COVER } from './placeholder';
import { type Finder, findThrough, lineAt, lineText, type Span, shift } from './spans';

/** The backslash continuation of RouterOS and shells, and the colours of `grep --color`. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with the escape character
export const CONTINUATION = /\\\r{0,2}\n[ \t]{0,16}|\x1b\[[\d;]{0,20}[mK]/g;

/** The same, and any single line end, also as JSON spells it. */
export const ANY_WRAP = new RegExp(String.raw`${CONTINUATION.source}|\r{0,2}\n(?![\r\n])|(?:\\r)?\\n`, 'g');

const TERMINAL_WIDTHS = [80, 132];
const NEW_STATEMENT = /^([a-z][a-z-]+|[A-Z][a-z]+|[!#}]|[[/][a-z]+\]?|[\w.-]+=[^=].*|\S+[#>:])$/;

const BASE64_LINE = /^[ \t]*[A-Za-z0-9+/=]+$/;
const KEY_END = /^[ \t]{0,80}-----END [A-Z0-9 ]{0,30}PRIVATE KEY/gm;
const MAX_KEY_LINES = 200;

function fillsTerminal(line: string): boolean {
  return TERMINAL_WIDTHS.includes(line.length) && !line.includes(COVER);
}

/** Searches each run of lines that fill a terminal, with the line after it, as one line. */
export function findInTerminalWraps(text: string, find: Finder): Span[] {
  const spans: Span[] = [];
  let runStart = 0;
  for (let position = 0; position <= text.length; ) {
    const feed = text.indexOf('\n', position);
    const line = { start: position, end: feed < 0 ? text.length : feed };
    position = line.end + 1;
    if (feed >= 0 && fillsTerminal(lineText(text, line))) continue;
    if (runStart < line.start) {
      const run = text.slice(runStart, line.end);
      for (const span of findThrough(run, /\r{0,2}\n/g, find)) {
        if (!takesNextStatement(run.slice(span.start, span.end))) spans.push(shift(span, runStart));
      }
    }
    runStart = position;
  }
  return spans;
}

/** A line may fill the terminal by chance; then the next starts with a word, not with the rest of a secret. */
function takesNextStatement(value: string): boolean {
  const feed = value.lastIndexOf('\n');
  return feed >= 0 && NEW_STATEMENT.test(value.slice(feed + 1).split(' ', 1)[0] ?? '');
}

/** The lines of base64 that end just before the line at `position`, last first. */
function base64LinesBefore(text: string, position: number): Span[] {
  const lines: Span[] = [];
  while (position > 0 && lines.length < MAX_KEY_LINES) {
    const line = lineAt(text, position - 1);
    const content = lineText(text, line);
    if (!BASE64_LINE.test(content)) break;
    lines.push({ start: line.start + content.search(/\S/), end: line.start + content.length });
    position = line.start;
  }
  return lines;
}

/** What `tail` leaves of a private key: a body known only by the line that ends it. */
export function findKeyTails(text: string): Span[] {
  if (!text.includes('-----END ')) return [];
  return [...text.matchAll(KEY_END)].flatMap((end) => base64LinesBefore(text, end.index));
}

/** The last line start, at or before `position`, that none of the above can reach across, whatever follows. */
export function lastSafeBreak(text: string, position: number): number {
  let cut = lineAt(text, position).start;
  cut = lineAt(text, base64LinesBefore(text, cut).at(-1)?.start ?? cut).start;
  while (cut > 0) {
    const line = lineAt(text, cut - 1);
    const content = lineText(text, line);
    if (!content.endsWith('\\') && !fillsTerminal(content)) break;
    cut = line.start;
  }
  return cut;
}
