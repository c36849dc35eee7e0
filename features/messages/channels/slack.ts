import { shorten } from '../../../core/common/text';
import type { Notice } from '../../../core/messages/notice';
import { HEADINGS, markUnusualCharacters, whereToLook } from './text';

const MAX_TEXT_LENGTH = 3000;

/** Escapes a message's `text`. Every Slack mention and link begins with "<". */
export function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Slack shows rich text unchanged, and does not look for markup or mentions in it. It refuses empty text. */
export function slackPayload(notice: Notice): object {
  const title = shorten(`${HEADINGS[notice.type]}: ${markUnusualCharacters(notice.title)}`, MAX_TEXT_LENGTH);
  const body = shorten(markUnusualCharacters(notice.body), MAX_TEXT_LENGTH);
  const footer = notice.url ? { type: 'link', url: notice.url } : { type: 'text', text: whereToLook(notice) };
  const elements = [
    { type: 'rich_text_section', elements: [{ type: 'text', text: title, style: { bold: true } }] },
    body.trim() && { type: 'rich_text_preformatted', elements: [{ type: 'text', text: body }] },
    notice.link && { type: 'rich_text_section', elements: [footer] },
  ];
  return {
    // Shown in push notifications.
    text: escapeForSlack(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [{ type: 'rich_text', elements: elements.filter(Boolean) }],
  };
}
