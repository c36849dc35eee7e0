import { shorten } from '../../../core/common/text';
import type { MailDestination } from '../../../core/messages/destinations';
import type { DeliveryAttempt, Notice } from '../../../core/messages/notice';
import { TIMEOUT_MS } from './http';
import { HEADINGS, markUnusualCharacters, whereToLook } from './text';

const PORTS = { starttls: 587, tls: 465, none: 25 };

export async function sendEmail(destination: MailDestination, notice: Notice): Promise<DeliveryAttempt> {
  const { host, port, security, ca, username, password, from, to } = destination;
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host,
    port: port ?? PORTS[security],
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    tls: { ca, rejectUnauthorized: true },
    auth: username ? { user: username, pass: password } : undefined,
    dnsTimeout: TIMEOUT_MS,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: 4 * TIMEOUT_MS,
  });

  try {
    const { rejected } = await transport.sendMail({
      from: { name: 'Nocturne', address: from },
      to,
      subject: `[Nocturne] ${HEADINGS[notice.type]}: ${markUnusualCharacters(notice.title).replace(/\s+/g, ' ')}`,
      text: [markUnusualCharacters(notice.body), whereToLook(notice)].filter(Boolean).join('\n\n'),
      date: notice.createdAt,
      messageId: `<${notice.id}@${from.split('@')[1]}>`,
      // Prevents out-of-office replies (RFC 3834).
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
    return {
      sent: true,
      error: rejected.length > 0 ? `The server refused ${rejected.join(', ')}` : undefined,
    };
  } catch (error) {
    const { message, responseCode = 0 } = error as Error & { responseCode?: number };
    const scrubbed = password ? message.replaceAll(password, '…') : message;
    return {
      sent: false,
      error: shorten(markUnusualCharacters(scrubbed), 300),
      permanent: responseCode >= 500,
    };
  } finally {
    transport.close();
  }
}
