import { Marked, type MarkedToken, type Token } from 'marked';
import { isMarkdownWithinLimits } from '../../core/common/markdown';
import { sliceWhole } from '../../core/common/text';
import {
  bytesOf,
  MAX_MESSAGE_BYTES,
  type Place,
  pointTo,
  type RichTextSpan,
  type SlackContent,
  type Style,
  slackContentOf,
} from './blocks';

const MAX_LENGTH = 20_000;
const MAX_MESSAGES = 6;
const MAX_SPAN_LENGTH = 1000;
const MAX_COLUMN_WIDTH = 40;
/** The bytes that Slack's JSON adds to each span, and the bytes reserved for the closing line. */
const SPAN_BYTES = 70;
const SPARE_BYTES = 2500;

const asText = (): undefined => undefined;

/**
 * Links, quotes and tables are not parsed. `marked` nests quotes without limit, and its tables cost rows times columns.
 */
const reader = new Marked({
  gfm: false,
  tokenizer: { link: asText, reflink: asText, def: asText, blockquote: asText },
});

/** Converts a model's Markdown to one or more messages. A link stays plain text, with its URL visible. */
export function answerMessages(markdown: string, place: Place): SlackContent[] {
  const spans = spansOf(sliceWhole(markdown, 0, MAX_LENGTH));
  const pages = paginate(spans.flatMap(sliced));
  const isCut = markdown.length > MAX_LENGTH || pages.length > MAX_MESSAGES;
  const closing = [{ text: isCut ? '\n\nThe rest is too long for Slack. ' : '\n' }, pointTo(place)];
  return pages
    .slice(0, MAX_MESSAGES)
    .map((page, index, all) => slackContentOf(index === all.length - 1 ? [...page, ...closing] : page));
}

function spansOf(markdown: string): RichTextSpan[] {
  return isMarkdownWithinLimits(markdown) ? blockSpans(reader.lexer(markdown), '\n\n') : [{ text: markdown }];
}

function sliced(span: RichTextSpan): RichTextSpan[] {
  const pieces: RichTextSpan[] = [];
  for (let start = 0; start < span.text.length; ) {
    const most = sliceWhole(span.text, start, start + MAX_SPAN_LENGTH);
    const isLast = start + most.length === span.text.length;
    const text = isLast ? most : most.slice(0, most.lastIndexOf('\n') + 1 || undefined);
    pieces.push({ ...span, text });
    start += text.length;
  }
  return pieces;
}

function paginate(spans: RichTextSpan[]): RichTextSpan[][] {
  let page: RichTextSpan[] = [];
  const pages = [page];
  let bytes = 0;
  for (const span of spans) {
    const size = bytesOf(span) + SPAN_BYTES;
    if (bytes + size > MAX_MESSAGE_BYTES - SPARE_BYTES) {
      page = [];
      pages.push(page);
      bytes = 0;
    }
    page.push(span);
    bytes += size;
  }
  return pages;
}

/** A code block always starts on a new line, so it needs no gap unless another code block follows. */
function blockSpans(tokens: Token[], gap: string, indent = ''): RichTextSpan[] {
  const blocks = tokens
    .map((token) => spansOfBlock(token as MarkedToken, indent))
    .filter(({ length }) => length > 0);
  return blocks.flatMap((block, index) => {
    const before = blocks[index - 1]?.at(-1);
    return before && before.boxed === block[0]?.boxed
      ? [{ text: before.boxed ? '\n' : gap }, ...block]
      : block;
  });
}

function spansOfBlock(token: MarkedToken, indent: string): RichTextSpan[] {
  switch (token.type) {
    case 'space':
      return [];
    case 'code':
      return [{ text: token.text, boxed: true }];
    case 'paragraph':
      return token.text.startsWith('|')
        ? [{ text: tableText(token.text), boxed: true }]
        : inlineSpans(token.tokens);
    case 'heading':
      return inlineSpans(token.tokens, { bold: true });
    case 'list':
      return token.items.flatMap((item, index) => [
        {
          text: `${index > 0 ? '\n' : ''}${indent}${token.ordered ? `${Number(token.start) + index}.` : '•'} `,
        },
        ...blockSpans(item.tokens, '\n', `${indent}    `),
      ]);
    default:
      return inlineSpans([token]);
  }
}

function inlineSpans(tokens: Token[], style?: Style): RichTextSpan[] {
  return (tokens as MarkedToken[]).flatMap((token): RichTextSpan[] => {
    switch (token.type) {
      case 'strong':
        return inlineSpans(token.tokens, { ...style, bold: true });
      case 'em':
        return inlineSpans(token.tokens, { ...style, italic: true });
      case 'codespan':
        return [{ text: token.text, style: { ...style, code: true } }];
      case 'escape':
        return [{ text: token.text, style }];
      case 'text':
        return token.tokens ? inlineSpans(token.tokens, style) : [{ text: token.raw, style }];
      default:
        return [{ text: token.raw, style }];
    }
  });
}

/** Slack has no tables, so the columns are aligned in a code block. */
function tableText(markdown: string): string {
  const rows = markdown
    .split('\n')
    .filter((line, index) => index !== 1 || /[^\s|:-]/.test(line))
    .map((line) =>
      line
        .trim()
        .replace(/^\||\|$/g, '')
        .split(/(?<!\\)\|/)
        .map(plainCell),
    );
  const widths: number[] = [];
  for (const [column, cell] of rows.flatMap((cells) => [...cells.entries()])) {
    widths[column] = Math.max(widths[column] ?? 0, Math.min(cell.length, MAX_COLUMN_WIDTH));
  }
  const lineOf = (cells: string[]): string =>
    cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((cells) => lineOf(cells).trimEnd()).join('\n');
}

function plainCell(markdown: string): string {
  const tokens = reader.Lexer.lexInline(markdown.trim().replaceAll('\\|', '|'), reader.defaults);
  return inlineSpans(tokens)
    .map(({ text }) => text)
    .join('');
}
