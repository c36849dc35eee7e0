import { z } from 'zod';
import { id, timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, sql } from '../store/sql';
import type { PageStep } from './notice';
import { messageType, type NewMessage } from './post';

const state = z.enum(['queued', 'sent', 'failed', 'folded', 'dropped']);

export const deliveryView = z.object({
  id,
  key: z.string().describe('The id that the receiver is given'),
  type: messageType,
  title: z.string(),
  link: z.string().nullable(),
  state,
  attempts: z.int(),
  error: z.string().nullable(),
  nextAttemptAt: timestamp.nullable(),
  attemptedAt: timestamp.nullable(),
  createdAt: timestamp,
});
export type DeliveryView = z.output<typeof deliveryView>;

export const deliveryFilter = pageRequest.extend({ state: state.optional() });

export async function listDeliveries(
  db: Db,
  channelId: number,
  filter: z.output<typeof deliveryFilter>,
): Promise<Page<DeliveryView>> {
  const rows = await db.all<DeliveryView>`
    select deliveries.id, key, type, title, link, state, attempts, error, attempted_at, deliveries.created_at,
      case when state = 'queued' then greatest(due_at, paused_until) end as next_attempt_at
    from deliveries join channels on channels.id = channel_id
    where channel_id = ${channelId} and ${allOf(filter.state && sql`state = ${filter.state}`)}
    ${newestFirst(sql`deliveries.id`, filter)}`;
  return toPage(rows, filter);
}

/**
 * Queues redacted text for one channel, regardless of the types that it accepts. No inbox message is created.
 */
export async function queueDirect(
  db: Db,
  channelId: number,
  {
    type,
    title,
    body,
    link,
    page,
  }: Pick<NewMessage, 'type' | 'title' | 'body' | 'link'> & { page?: PageStep },
): Promise<void> {
  await db.run`
    insert into deliveries (channel_id, origin, type, title, body, link, page_key, page_action, severity)
    values (${channelId}, 'direct', ${type}, ${title}, ${body}, ${link}, ${page?.key}, ${page?.action}, ${page?.severity})`;
  await wake(db, 'notification', channelId);
}

/** Take this lock before changing a channel's queue. It does not block new deliveries. */
export async function lockChannel(tx: Db, channelId: number): Promise<boolean> {
  return (await tx.run`select from channels where id = ${channelId} for no key update`) > 0;
}

/** Returns how many deliveries were dropped. */
export async function dropQueued(tx: Db, channelId: number, reason: string): Promise<number> {
  await lockChannel(tx, channelId);
  return tx.run`
    update deliveries set state = 'dropped', error = ${reason} where channel_id = ${channelId} and state = 'queued'`;
}
