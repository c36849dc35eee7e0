import type { KnownBlock, RichTextBlock, RichTextElement } from '@slack/types';
import { shorten } from '../../core/common/text';
import { escapeForSlack, markUnusualCharacters } from '../messages';

/** Slack's limit on a message's blocks is not documented. People report meeting it at about 13,000 characters. */
export const MAX_MESSAGE_BYTES = 10_000;
const MAX_PREVIEW_LENGTH = 200;

export interface SlackContent {
  /** Shown in push notifications. */
  text: string;
  blocks: KnownBlock[];
}

export interface Style {
  bold?: true;
  italic?: true;
  code?: true;
}

export interface RichTextSpan {
  text: string;
  style?: Style;
  /** Shown as a code block, with its spacing kept. */
  boxed?: true;
  /** Only ever one of Nocturne's own pages. */
  url?: string;
}

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Slack shows rich text unchanged, and does not look for markup, mentions or links in it. It refuses empty text. */
export function richText(spans: RichTextSpan[]): RichTextBlock {
  const groups: { boxed?: true; spans: RichTextSpan[] }[] = [];
  for (const span of spans.filter(({ text }) => text !== '')) {
    const last = groups.at(-1);
    if (last && last.boxed === span.boxed) last.spans.push(span);
    else groups.push({ boxed: span.boxed, spans: [span] });
  }
  return {
    type: 'rich_text',
    elements: groups.map((group) =>
      group.boxed
        ? {
            type: 'rich_text_preformatted',
            elements: group.spans.map(({ text }) => ({ type: 'text', text: markUnusualCharacters(text) })),
          }
        : { type: 'rich_text_section', elements: group.spans.map(elementOf) },
    ),
  };
}

function elementOf({ text, style, url }: RichTextSpan): RichTextElement {
  return url ? { type: 'link', url, text } : { type: 'text', text: markUnusualCharacters(text), style };
}

export function slackContentOf(spans: RichTextSpan[], ...more: KnownBlock[]): SlackContent {
  const preview = shorten(
    markUnusualCharacters(spans.map(({ text }) => text).join('')).trim(),
    MAX_PREVIEW_LENGTH,
  );
  return { text: escapeForSlack(preview), blocks: [richText(spans), ...more] };
}

/** A page of the console: a link where Nocturne knows its own address, else the path. */
export interface Place {
  path: string;
  url: string | null;
}

export function pointTo({ path, url }: Place): RichTextSpan {
  return url ? { text: 'Open in Nocturne', url } : { text: `In Nocturne: ${path}` };
}
