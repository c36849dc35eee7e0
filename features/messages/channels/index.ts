import type { ChannelDestination } from '../../../core/messages/destinations';
import type { DeliveryAttempt, Notice } from '../../../core/messages/notice';
import { sendEmail } from './email';
import { postJson } from './http';
import { mattermostPayload } from './mattermost';
import { sendToPagerDuty } from './pagerduty';
import { slackPayload } from './slack';
import { teamsPayload } from './teams';
import { sendWebhook } from './webhook';

export function sendNotice(destination: ChannelDestination, notice: Notice): Promise<DeliveryAttempt> {
  switch (destination.kind) {
    case 'webhook':
      return sendWebhook(destination, notice);
    case 'slack':
      return postJson(destination.url, JSON.stringify(slackPayload(notice)));
    case 'mattermost':
      return postJson(destination.url, JSON.stringify(mattermostPayload(notice)));
    case 'teams':
      return postJson(destination.url, JSON.stringify(teamsPayload(notice)));
    case 'pagerduty':
      return sendToPagerDuty(destination, notice);
    case 'email':
      return sendEmail(destination, notice);
  }
}
