import { shorten } from '../../../core/common/text';
import type { Notice } from '../../../core/messages/notice';
import { HEADINGS, markUnusualCharacters, whereToLook } from './text';

/** Mattermost splits a post at 4,000 characters on old databases, and the second part would not be code. */
const MAX_CODE_LENGTH = 3500;

/**
 * Mattermost has no plain text, but it finds no markup or mentions in a code block, and an indented block cannot be
 * closed from inside. It rewrites `<!channel>` and `<url|text>` even there, so "<" becomes the full-width "＜".
 */
export function mattermostPayload(notice: Notice): object {
  const code = markUnusualCharacters(`${notice.title}\n\n${notice.body}`)
    .trimEnd()
    .replaceAll('<', '＜')
    .replace(/^/gm, '    ');
  const parts = [`**${HEADINGS[notice.type]}**`, shorten(code, MAX_CODE_LENGTH), whereToLook(notice)];
  return { text: parts.join('\n\n').trimEnd() };
}
