import { shorten } from '../../../core/common/text';
import type { Severity } from '../../../core/estate/severity';
import type { DeliveryAttempt, Notice } from '../../../core/messages/notice';
import { postJson } from './http';
import { markUnusualCharacters, whereToLook } from './text';

const MAX_SUMMARY_LENGTH = 1024;

const SEVERITIES: Record<Severity, string> = {
  critical: 'critical',
  major: 'error',
  minor: 'warning',
  warning: 'warning',
  normal: 'info',
};

/** Sends an event to the Events API v2. PagerDuty merges events with one key, so a retry never pages again. */
export function sendToPagerDuty(
  to: { url: string; routingKey: string },
  notice: Notice,
): Promise<DeliveryAttempt> {
  const { key, action } = notice.page ?? { key: notice.id, action: 'trigger' };
  const event = { routing_key: to.routingKey, event_action: action, dedup_key: key };
  return postJson(to.url, JSON.stringify(action === 'trigger' ? { ...event, ...detailsOf(notice) } : event));
}

function detailsOf(notice: Notice): object {
  const { type, title, body, url, page, createdAt } = notice;
  return {
    payload: {
      summary: shorten(
        markUnusualCharacters(title).replace(/\s+/g, ' ').trim() || 'Nocturne',
        MAX_SUMMARY_LENGTH,
      ),
      source: url ? new URL(url).host : 'Nocturne',
      severity: SEVERITIES[page?.severity ?? (type === 'informational' ? 'normal' : 'major')],
      timestamp: createdAt,
      custom_details: { details: markUnusualCharacters(body), link: whereToLook(notice) },
    },
    client: 'Nocturne',
    ...(url && { client_url: url, links: [{ href: url, text: 'Open in Nocturne' }] }),
  };
}
