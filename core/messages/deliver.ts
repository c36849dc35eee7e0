import { randomUUID } from 'node:crypto';
import type { Plan } from '../../temporal/names';
import type { Vault } from '../access/vault';
import type { Db } from '../store/db';
import { type ChannelView, destinationOf } from './channels';
import { lockChannel, queueDirect } from './deliveries';
import { settleDelivery } from './delivery-attempts';
import type { ChannelDestination } from './destinations';
import { type DeliveryAttempt, type SendNotice, withUrl } from './notice';
import { postMessage, wakePaging } from './post';
import { type ClaimedDelivery, claimNext, timeToNextDelivery, trimQueue } from './queue';

/** Admins are notified of a temporary failure only after this many attempts, which take over a minute. */
const ATTEMPTS_BEFORE_ALERT = 5;

interface Sender {
  db: Db;
  vault: Vault;
  send: SendNotice;
}

/** Sends a channel's next notice if one is due, and returns when to check again. */
export async function deliverNext({ db, vault, send }: Sender, channelId: number): Promise<Plan> {
  const next = await db.transaction(
    async (tx): Promise<[ChannelDestination, ClaimedDelivery] | undefined> => {
      if (!(await lockChannel(tx, channelId))) return undefined;
      await trimQueue(tx, channelId);
      const claimed = (await timeToNextDelivery(tx, channelId)) === 0 && (await claimNext(tx, channelId));
      return claimed ? [await destinationOf(tx, vault, channelId), claimed] : undefined;
    },
  );

  if (next) {
    const [destination, claimed] = next;
    const attempt = await send(destination, await withUrl(db, claimed));
    await db.transaction(async (tx) => {
      await recordAttempt(tx, channelId, claimed, attempt);
      // If the message is about an alarm, paging must now follow the alert that it has opened.
      if (attempt.sent && destination.kind === 'pagerduty' && claimed.origin === 'message')
        await wakePaging(tx);
    });
  }
  const waitMs = await timeToNextDelivery(db, channelId);
  return waitMs === undefined ? { kind: 'end' } : { kind: 'wait', waitMs };
}

/** Sends a test notice at once. It bypasses the queue, and works for a disabled channel too. */
export async function testChannel(
  { db, vault, send }: Sender,
  channel: ChannelView,
): Promise<DeliveryAttempt> {
  const notice = await withUrl(db, {
    id: randomUUID(),
    type: 'informational',
    title: 'A test from Nocturne',
    body: `The channel ${channel.name} works.`,
    link: '/admin/channels',
    createdAt: new Date(),
  });
  const destination = await destinationOf(db, vault, channel.id);
  const attempt = await send(destination, notice);
  if (attempt.sent && destination.kind === 'pagerduty') {
    // The test has opened an alert in PagerDuty, which would otherwise stay open.
    await queueDirect(db, channel.id, {
      ...notice,
      link: undefined,
      page: { key: notice.id, action: 'resolve', severity: 'normal' },
    });
  }
  await recordHealth(db, channel.id, attempt);
  return attempt;
}

async function recordHealth(db: Db, channelId: number, attempt: DeliveryAttempt): Promise<void> {
  const pauseMs = attempt.sent ? undefined : attempt.retryAfterMs;
  await db.run`
    update channels set last_error = ${attempt.error},
      last_sent_at = case when ${attempt.sent} then now() else last_sent_at end,
      paused_until = greatest(paused_until, now() + ${pauseMs}::float * interval '1 millisecond')
    where id = ${channelId}`;
}

async function recordAttempt(
  tx: Db,
  channelId: number,
  claimed: ClaimedDelivery,
  attempt: DeliveryAttempt,
): Promise<void> {
  await recordHealth(tx, channelId, attempt);
  const state = await settleDelivery(tx, claimed.deliveryId, attempt);
  const stillTrying = state === 'queued' && claimed.attempts < ATTEMPTS_BEFORE_ALERT;
  if (attempt.error && !stillTrying && claimed.origin !== 'failure-notice') {
    await notifyAdmins(tx, channelId, attempt.error);
  }
}

async function notifyAdmins(tx: Db, channelId: number, error: string): Promise<void> {
  const [name] = await tx.column<string>`
    update channels set failure_told_at = now()
    where id = ${channelId} and coalesce(failure_told_at < now() - interval '6 hours', true) returning name`;
  if (name === undefined) return;
  await postMessage(tx, {
    type: 'alert',
    title: `Notifications to ${name} are failing`,
    body: `${error}\n\nSee what was not sent: nocturne channel deliveries ${channelId}`,
    to: { right: 'administer' },
    link: '/admin/channels',
    failingChannelId: channelId,
  });
}
