// The console imports this too, so it imports nothing.

const MAX_LINES = 5000;
/** The cost of one paragraph with 1,000 markup characters, or of 100 paragraphs with 100 each. */
const MAX_COST = 1_000_000;
const COST_OF_A_CELL = 20;

const TOO_DEEP =
  /^[ \t]*(?:(?:>|[+*-][ \t]|\d{1,9}[.)][ \t]|\[\^[^\]\n]*\]:)[ \t]*){20}|^[ \t>]{100,}[\d+*-]/m;
/** An underscore inside a word is not markup. */
const MARK = /[*[\]<]|~~|(?<![a-z\d])_|_(?![a-z\d])/gi;
/** Runs of punctuation that may follow a bare URL. */
const TRAIL = /[!"')*,.:;?_~\]&]{10,}/g;

function countOf(pattern: RegExp, text: string): number {
  return text.match(pattern)?.length ?? 0;
}

/** Parsers compare each markup character with every other, and pad a table's short rows to its full width. */
function costOf(paragraph: string): number {
  const lines = paragraph.split(/\r\n?|\n/);
  const columns = lines.reduce((most, line) => Math.max(most, countOf(/\|/g, line)), 0);
  const trails = (paragraph.match(TRAIL) ?? []).reduce((sum, { length }) => sum + length ** 2, 0);
  return countOf(MARK, paragraph) ** 2 + trails + columns * lines.length * COST_OF_A_CELL;
}

/**
 * Whether Markdown is safe to parse. Thousands of brackets take a parser minutes, and deep nesting overflows
 * its stack. Text that fails this check is shown as plain text.
 */
export function isMarkdownWithinLimits(markdown: string): boolean {
  if (countOf(/\S.*/g, markdown) > MAX_LINES || TOO_DEEP.test(markdown)) return false;
  const paragraphs = markdown.split(/\n[ \t\r]*\n/);
  return paragraphs.reduce((sum, paragraph) => sum + costOf(paragraph), 0) <= MAX_COST;
}

/** A code block that nothing in `text` can end. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${plain(item).replaceAll('\n', ' ')}`).join('\n');
}

/** Users' and devices' text must not turn into links, images or HTML. */
export function plain(text: string): string {
  return text.replace(/[\\`*_[\]<>#|~]/g, '\\$&');
}
