import { z } from 'zod';
import { EVERYTHING } from '../../temporal/names';
import type { Right } from '../access/actor';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { type Sql, sql } from '../store/sql';

const MESSAGE_TYPES = ['informational', 'alert', 'approval-request'] as const;
export const messageType = z.enum(MESSAGE_TYPES);

export const KEPT_FOR = '7 days';

export interface NewMessage {
  type: z.output<typeof messageType>;
  /** The title and body must already be redacted. */
  title: string;
  body: string;
  /** These users and groups, and everyone with this right. */
  to: { principalIds?: number[]; right?: Right };
  /**
   * A message that is only for named people is personal: channels get a placeholder instead of its text. Set
   * this for a message about the estate that channels may show in full, although it names its recipients.
   */
  shared?: boolean;
  /**
   * Only the named people are told: in their inboxes, in Slack, and on channels whose audience lists them. Other
   * channels do not even get a placeholder.
   */
  private?: boolean;
  /** Only those who can read all of these objects see the message. */
  objectIds?: number[];
  /**
   * The read scope: the roots of the subtrees that a model's text may quote. Other readers get a placeholder
   * text.
   */
  sight?: number[];
  /** The text for those other readers, in place of the placeholder. */
  fallback?: { title: string; body: string };
  /** The item that it is about, as a path: `/approvals/7`. */
  link?: string;
  /**
   * Set on a report that this channel is failing. The report skips that channel, and a failure to send it is
   * not reported.
   */
  failingChannelId?: number;
}

/** Stores a message and queues it for every channel that takes it. */
export async function postMessage(db: Db, message: NewMessage): Promise<number> {
  return (await postAndCount(db, message)).id;
}

/** Like `postMessage`, and also returns how many channels take the message. */
export function postAndCount(db: Db, message: NewMessage): Promise<{ id: number; channels: number }> {
  return db.transaction(async (tx) => {
    const id = await postToInboxes(tx, message);
    const channelIds = await queueDeliveries(tx, id, message);
    await wakeChannels(tx, channelIds);
    return { id, channels: channelIds.length };
  });
}

/** Makes paging look again at what is open and who has been told. */
export function wakePaging(db: Db): Promise<void> {
  return wake(db, 'paging', EVERYTHING);
}

/** Stores a message without sending it to any channel. */
export async function postToInboxes(db: Db, message: NewMessage): Promise<number> {
  const { type, title, body, to, objectIds = [], sight = [], fallback, link } = message;
  const { id } = await db.one<{ id: number }>`
    insert into messages (type, title, body, recipient_ids, recipient_right, object_ids, sight, fallback_title,
      fallback_body, private, link, expires_at)
    values (${type}, ${title}, ${body}, ${to.principalIds ?? []}, ${to.right}, ${objectIds}, ${sight}, ${fallback?.title},
      ${fallback?.body}, ${message.private ?? false}, ${link}, now() + ${KEPT_FOR}::interval)
    returning id`;
  if (type === 'approval-request') await wakePaging(db);
  return id;
}

/**
 * The columns `title` and `body` of `messages`, with placeholders unless the reader may read the message's
 * scope.
 */
export function textColumnsIf(mayQuote: Sql): Sql {
  return sql`
    case when ${mayQuote} then title else coalesce(fallback_title, left(concat('An operator has a message about ', (
      select string_agg(name, ', ' order by name) from objects where id = any(messages.object_ids))), 255)) end as title,
    case when ${mayQuote} then body
      else coalesce(fallback_body, 'Its text may quote nodes that you cannot see.') end as body`;
}

function inScope(objectIds: Sql): Sql {
  return sql`${objectIds} <@ array(select id from objects where id = any(${objectIds}) and scope_id = any(path))`;
}

/** A condition on `messages` and `channels`: a recipient is in the channel's audience, directly or through a group. */
const IN_AUDIENCE = sql`audience_ids && (
  recipient_ids || array(select group_id from memberships where user_id = any(recipient_ids)))`;

const PERSONAL_TITLE = sql`left(concat(case type when 'alert' then 'An alert' else 'A message' end, ' for ', (
  select string_agg(name, ', ' order by name) from principals where id = any(recipient_ids))), 255)`;
const PERSONAL_BODY = 'It is personal, so its text is not sent to this channel. Read it in Nocturne.';

/** A channel with a scope is like a user who can read only that subtree. Returns the channels' ids. */
function queueDeliveries(
  tx: Db,
  messageId: number,
  { to, shared, failingChannelId }: NewMessage,
): Promise<number[]> {
  const mayShow = shared || to.right || !to.principalIds ? sql`true` : IN_AUDIENCE;
  // Paging sends approval requests to PagerDuty, so that it can also resolve them.
  // The lock skips a channel that is being deleted, where the foreign key would fail the caller's transaction.
  return tx.column<number>`
    insert into deliveries (channel_id, origin, type, title, body, link, approval_id)
    select channels.id, ${failingChannelId ? 'failure-notice' : 'message'}, type,
      case when ${mayShow} then words.title else ${PERSONAL_TITLE} end,
      case when ${mayShow} then words.body else ${PERSONAL_BODY} end, link, approval_id
    from messages join channels on enabled and type = any(types),
      lateral (select ${textColumnsIf(sql`scope_id is null or ${inScope(sql`sight`)}`)}) words
    where messages.id = ${messageId} and channels.id is distinct from ${failingChannelId}
      and not (kind = 'pagerduty' and type = 'approval-request')
      and (not private or ${IN_AUDIENCE})
      and (scope_id is null or (object_ids <> '{}' and ${inScope(sql`object_ids`)}))
    for key share of channels
    returning channel_id`;
}

/**
 * A channel with a queued summary already has a timer. Skipping it keeps a flood of messages out of the
 * outbox.
 */
async function wakeChannels(tx: Db, channelIds: number[]): Promise<void> {
  if (channelIds.length === 0) return;
  const calm = await tx.column<number>`
    select unnest(${channelIds}::integer[])
    except select channel_id from deliveries where state = 'queued' and origin = 'summary' and attempts = 0`;
  await wake(tx, 'notification', ...calm);
}
