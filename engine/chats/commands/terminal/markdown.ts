import { styleText } from 'node:util';
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { withinCpuLimit } from '../../../../core/common/cpu-limit';
import { isMarkdownWithinLimits } from '../../../../core/common/markdown';

const MAX_FORMATTED = 16_000;
const MAX_CPU_MS = 250;
const NARROWEST = 20;
const GAP = '  ';

// A link definition would be parsed and then not shown.
const parser = new Marked({ tokenizer: { def: () => undefined } });

let hopeless: string | undefined;

/** With links and quotes, `marked` can be slow or overflow even on tame text. That stays as it is, also as it grows. */
function withinLimits<Result>(markdown: string, work: () => Result): Result | undefined {
  if (markdown.length > MAX_FORMATTED || !isMarkdownWithinLimits(markdown)) return undefined;
  if (hopeless && markdown.startsWith(hopeless)) return undefined;
  try {
    const result = withinCpuLimit(MAX_CPU_MS, work);
    if (result !== undefined) return result;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  hopeless = markdown;
  return undefined;
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return styleText(style, text, { validateStream: false });
}

function wrap(text: string, width: number): string {
  return wrapAnsi(text, Math.max(width, NARROWEST), { hard: true });
}

/** Where the last block begins. More text can change how that one reads, but none before it. */
export function startOfLastBlock(markdown: string): number {
  // An unfinished line can look like the start of a block and turn out not to be one.
  const wholeLines = markdown.slice(0, markdown.lastIndexOf('\n') + 1);
  const last = withinLimits(wholeLines, () => parser.lexer(wholeLines))?.findLast(
    ({ type }) => type !== 'space',
  );
  return last ? Math.max(wholeLines.lastIndexOf(last.raw.trimEnd()), 0) : 0;
}

/** The text must already be free of control characters. */
export function renderMarkdown(markdown: string, width: number): string {
  return withinLimits(markdown, () => blocks(parser.lexer(markdown), width, '\n\n')) ?? markdown.trim();
}

export function indent(text: string, first: string, rest = first): string {
  return first + text.replaceAll('\n', `\n${rest}`);
}

function blocks(tokens: Token[], width: number, separator: string): string {
  const shown = (tokens as MarkedToken[]).filter(({ type }) => type !== 'space');
  return shown.map((token) => block(token, width)).join(separator);
}

function block(token: MarkedToken, width: number): string {
  switch (token.type) {
    case 'heading':
      return wrap(paint(['bold', 'underline'], inline(token.tokens)), width);
    case 'paragraph':
      return wrap(inline(token.tokens), width);
    case 'text':
      return wrap(inline([token]), width);
    case 'code':
      // Left for the terminal to wrap, so that a copied command stays one line.
      return token.text
        .split('\n')
        .map((line) => GAP + paint('cyan', line))
        .join('\n');
    case 'blockquote':
      return indent(blocks(token.tokens, width - 2, '\n\n'), paint('dim', '│ '));
    case 'list':
      return list(token, width);
    case 'table':
      return table(token, width);
    case 'hr':
      return paint('dim', '─'.repeat(Math.max(width, NARROWEST)));
    default:
      return token.raw.trimEnd();
  }
}

function list({ items, ordered, start }: Tokens.List, width: number): string {
  const rendered = items.map(({ tokens, task, checked }, index) => {
    const box = checked ? '[x] ' : '[ ] ';
    const marker = (ordered ? `${Number(start) + index}. ` : '• ') + (task ? box : '');
    return indent(blocks(tokens, width - marker.length, '\n'), marker, ' '.repeat(marker.length));
  });
  return rendered.join('\n');
}

/** One that is too wide becomes a record for each row, so that no cell is cut. */
function table({ header, rows, align }: Tokens.Table, width: number): string {
  const headings = header.map(({ tokens }) => paint('bold', inline(tokens)));
  const body = rows.map((row) => row.map(({ tokens }) => inline(tokens)));
  const widths = headings.map((heading, column) =>
    Math.max(stringWidth(heading), ...body.map((row) => stringWidth(row[column] ?? ''))),
  );
  const rule = widths.map((size) => '─'.repeat(size)).join(GAP);
  if (rule.length > width && body.length > 0) {
    const record = (row: string[]): string =>
      row.map((cell, column) => wrap(`${headings[column]}: ${cell}`, width)).join('\n');
    return body.map(record).join('\n\n');
  }
  const pad = (cell: string, column: number): string => {
    const space = ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
    return align[column] === 'right' ? space + cell : cell + space;
  };
  const line = (row: string[]): string => row.map(pad).join(GAP).trimEnd();
  return [line(headings), paint('dim', rule), ...body.map(line)].join('\n');
}

function inline(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(span).join('');
}

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return paint('bold', inline(token.tokens));
    case 'em':
      return paint('italic', inline(token.tokens));
    case 'codespan':
      return paint('cyan', token.text);
    case 'link': {
      // Where a link leads is always shown.
      const label = inline(token.tokens);
      return token.raw.startsWith('[') && label !== token.href ? `${label} (${token.href})` : label;
    }
    case 'br':
      return '\n';
    case 'text':
      return token.tokens ? inline(token.tokens) : token.raw;
    default:
      // Also escapes and tildes, which here are more often part of a path or a pattern than Markdown.
      return token.raw;
  }
}
