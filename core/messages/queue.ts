import { z } from 'zod';
import { pluralize, shorten } from '../common/text';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { msUntil, sql } from '../store/sql';
import { claimDelivery } from './delivery-attempts';
import type { Notice, PageStep } from './notice';

const maxPerMinute = defineSetting({
  name: 'Notifications.MaxPerMinute',
  description: 'The most notices that a channel is sent in a minute. A longer queue is folded into a summary',
  schema: z.int().min(1).max(600),
  default: 10,
});

const FIRST_RETRY_SECONDS = 5;
const SUMMARY_LENGTH = 2500;

/** Pages go first, and then approval requests, because someone is waiting on them. */
const SEND_ORDER = sql`order by page_action is distinct from 'trigger', type <> 'approval-request', id`;

/** A page's notices keep their order. A recovery that overtook a retried trigger would leave the page open for ever. */
const READY = sql`state = 'queued' and not exists (
  select from deliveries earlier
  where earlier.page_key = deliveries.page_key and earlier.state = 'queued' and earlier.id < deliveries.id)`;

/** Each channel with something queued, and when it should next be sent. */
export const CHANNELS_DUE = sql`
  select channels.id, greatest(min(due_at), paused_until) as due
  from channels join deliveries on channel_id = channels.id where ${READY} group by channels.id`;

export interface ClaimedDelivery extends Omit<Notice, 'url'> {
  deliveryId: number;
  attempts: number;
  origin: 'message' | 'direct' | 'summary' | 'failure-notice';
}

/**
 * Drops approval requests that are no longer pending, and folds messages beyond one minute's limit into a
 * summary.
 */
export async function trimQueue(tx: Db, channelId: number): Promise<void> {
  await tx.run`
    update deliveries set state = 'dropped', error = 'The approval is no longer pending'
    where channel_id = ${channelId} and state = 'queued' and type = 'approval-request'
      and exists (select from approvals where id = approval_id and approvals.state <> 'pending')`;

  const titles = await tx.column<string>`
    with folded as (
      update deliveries set state = 'folded' where attempts = 0 and id in (
        select id from deliveries
        where channel_id = ${channelId} and state = 'queued' and origin = 'message'
        ${SEND_ORDER} offset ${await readSetting(tx, maxPerMinute)})
      returning id, type, title, page_action)
    select title from folded ${SEND_ORDER}`;
  if (titles.length > 0) await addToSummary(tx, channelId, titles);
}

/** A summary can grow until its first attempt. After that, its id must always stand for the same text. */
async function addToSummary(tx: Db, channelId: number, titles: string[]): Promise<void> {
  type Summary = { id: number; body: string; foldedCount: number };
  const summary =
    (await tx.first<Summary>`
      select id, body, folded_count from deliveries
      where channel_id = ${channelId} and state = 'queued' and origin = 'summary' and attempts = 0`) ??
    (await tx.one<Summary>`
      insert into deliveries (channel_id, origin, type, title, body, link)
      values (${channelId}, 'summary', 'alert', '', 'Too many came to send them one by one.', '/messages')
      returning id, body, folded_count`);

  const count = summary.foldedCount + titles.length;
  const body = [summary.body, ...titles.map((title) => `- ${title}`)].join('\n');
  await tx.run`
    update deliveries
    set folded_count = ${count}, title = ${pluralize(count, 'more message')}, body = ${shorten(body, SUMMARY_LENGTH)}
    where id = ${summary.id}`;
}

/** Milliseconds until the channel may be sent its next notice. Undefined when it has none. */
export async function timeToNextDelivery(db: Db, channelId: number): Promise<number | undefined> {
  const allowanceReturns = sql`(
    select attempted_at + interval '1 minute' from deliveries
    where channel_id = ${channelId} and attempted_at is not null
    order by attempted_at desc offset ${(await readSetting(db, maxPerMinute)) - 1} limit 1)`;
  const [waitMs] = await db.column<number>`
    select ${msUntil(sql`greatest(due, ${allowanceReturns}, now())`)}
    from (${CHANNELS_DUE}) waiting where id = ${channelId}`;
  return waitMs;
}

export async function claimNext(tx: Db, channelId: number): Promise<ClaimedDelivery | undefined> {
  const next = sql`
    select id from deliveries where channel_id = ${channelId} and ${READY} and due_at <= now()
    ${SEND_ORDER} limit 1`;
  type Row = Omit<ClaimedDelivery, 'id' | 'deliveryId' | 'page'> & {
    id: number;
    key: string;
    pageKey: string | null;
    pageAction: PageStep['action'] | null;
    severity: PageStep['severity'] | null;
  };
  const row = await claimDelivery<Row>(tx, next, FIRST_RETRY_SECONDS);
  if (!row) return undefined;
  const { pageKey: key, pageAction: action, severity } = row;
  const page = key && action && severity ? { key, action, severity } : undefined;
  return { ...row, deliveryId: row.id, id: row.key, page };
}
