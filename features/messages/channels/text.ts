import type { Notice } from '../../../core/messages/notice';

export const HEADINGS: Record<Notice['type'], string> = {
  informational: 'Note',
  alert: 'Alert',
  'approval-request': 'Approval request',
};

/** Marks the characters that could make one command look like another. */
export function markUnusualCharacters(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, '\uFFFD');
}

export function whereToLook({ url, link }: Notice): string {
  return url ?? (link ? `In Nocturne: ${link}` : '');
}
