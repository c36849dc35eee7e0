import { createHmac } from 'node:crypto';
import type { DeliveryAttempt, Notice } from '../../../core/messages/notice';
import { postJson } from './http';

export function sendWebhook(to: { url: string; secret?: string }, notice: Notice): Promise<DeliveryAttempt> {
  const { id, type, title, body, link, url, createdAt, page } = notice;
  const payload = JSON.stringify({ id, type, title, body, link, url, createdAt, page });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature =
    to.secret && createHmac('sha256', to.secret).update(`${timestamp}.${payload}`).digest('hex');
  return postJson(to.url, payload, {
    'Nocturne-Id': id,
    'Nocturne-Timestamp': timestamp,
    ...(signature && { 'Nocturne-Signature': `sha256=${signature}` }),
  });
}
