import { shorten } from '../../../core/common/text';
import type { Notice } from '../../../core/messages/notice';
import { HEADINGS, markUnusualCharacters, whereToLook } from './text';

/** Teams refuses a message above 28 KB. These keep it smaller in any script, with the markup around each line. */
const MAX_TITLE_LENGTH = 300;
const MAX_BODY_LENGTH = 3500;
const MAX_LINES = 60;

/** Unlike a TextBlock, a TextRun is not read as Markdown. */
function paragraph(text: string, style: object = {}, spacing = 'Default'): object {
  // A word joiner keeps a card from expanding {{DATE(…)}} and {{TIME(…)}}.
  const plain = text.replace(/\{\{(?=DATE|TIME)/g, '{\u2060{');
  return { type: 'RichTextBlock', spacing, inlines: [{ type: 'TextRun', text: plain, ...style }] };
}

/** An Adaptive Card, as the Workflows trigger "When a Teams webhook request is received" takes it. */
export function teamsPayload(notice: Notice): object {
  const title = shorten(`${HEADINGS[notice.type]}: ${markUnusualCharacters(notice.title)}`, MAX_TITLE_LENGTH);
  // Each line is a block, because clients differ in how they show a line break inside one.
  const lines = shorten(markUnusualCharacters(notice.body), MAX_BODY_LENGTH)
    .split('\n')
    .filter((line) => line.trim());
  const shown = lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), '…'] : lines;
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    msteams: { width: 'Full' },
    body: [
      paragraph(title, { weight: 'Bolder' }),
      ...shown.map((line) => paragraph(line, { fontType: 'Monospace' }, 'Small')),
      ...(notice.link && !notice.url ? [paragraph(whereToLook(notice))] : []),
    ],
    actions: notice.url ? [{ type: 'Action.OpenUrl', title: 'Open in Nocturne', url: notice.url }] : [],
  };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  };
}
