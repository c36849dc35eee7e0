import type { WebClient } from '@slack/web-api';
import { logger } from '../../core/common/log';
import { claimDelivery, settleDelivery } from '../../core/messages/delivery-attempts';
import type { DeliveryAttempt } from '../../core/messages/notice';
import type { Db } from '../../core/store/db';
import { msUntil, sql } from '../../core/store/sql';
import { type SlackContent, slackContentOf } from './blocks';
import { isDirect } from './messages';
import { failureOf } from './web';

const log = logger('slack');

/** Shorter than for a notification channel, because a person is waiting for the answer. */
const FIRST_RETRY_SECONDS = 1;
const AS_IT_IS = { mrkdwn: false, parse: 'none', unfurl_links: false, unfurl_media: false } as const;

/** Each person's messages are sent in order, so only their oldest message can be next. */
const NEXT_POSTS = sql`
  select distinct on (member) deliveries.id, greatest(due_at, paused_until) as due
  from deliveries join slack_posts on slack_posts.id = slack_post_id, slack_app
  where state = 'queued' order by member, deliveries.id`;

interface Post {
  id: number;
  member: string;
  threadId: number | null;
  noteChannel: string | null;
  noteThreadTs: string | null;
  content: SlackContent;
  sentChannel: string | null;
  sentTs: string | null;
  /** The user that the post was written for has since been disabled. */
  isBarred: boolean;
}

interface Sent {
  channel?: string;
  ts?: string;
}

/** Sends or edits one message. Returns false when none is due. */
export async function sendNext(db: Db, slack: WebClient): Promise<boolean> {
  const next = sql`select id from (${NEXT_POSTS}) next where due <= now() order by due limit 1`;
  const delivery = await claimDelivery<{ id: number; slackPostId: number }>(db, next, FIRST_RETRY_SECONDS);
  const post = delivery && (await loadPost(db, delivery.slackPostId));
  if (!post) return false;

  const attempt = await attemptPost(db, slack, post);
  await db.transaction(async (tx) => {
    if ((await settleDelivery(tx, delivery.id, attempt)) === 'queued') return;
    // Only cards are kept, because they are edited when their approval changes.
    await tx.run`delete from slack_posts where id = ${post.id} and approval_id is null`;
  });
  return true;
}

/** Milliseconds until a message is due. Undefined when none waits. */
export async function timeToNextPost(db: Db): Promise<number | undefined> {
  const [waitMs] = await db.column<number | null>`
    select ${msUntil(sql`min(due)`)} from (${NEXT_POSTS}) next`;
  return waitMs ?? undefined;
}

function loadPost(db: Db, postId: number): Promise<Post | undefined> {
  return db.first<Post>`
    select *, sent_ts is null and exists (
      select from slack_links join principals on principals.id = user_id
      where slack_links.id = link_id and not enabled) as is_barred
    from slack_posts where id = ${postId}`;
}

async function attemptPost(db: Db, slack: WebClient, post: Post): Promise<DeliveryAttempt> {
  if (post.isBarred) return { sent: false, error: 'The user is disabled', permanent: true };
  try {
    const { channel, ts } = await deliver(db, slack, post);
    await db.run`
      update slack_posts set sent_channel = coalesce(${channel}, sent_channel), sent_ts = coalesce(${ts}, sent_ts)
      where id = ${post.id}`;
    await db.run`update slack_app set post_error = null where post_error is not null`;
    return { sent: true };
  } catch (error) {
    const { reason, permanent = false, retryAfterSeconds } = failureOf(error);
    log.warn({ postId: post.id, reason }, 'a message was not sent');
    await db.run`
      update slack_app set post_error = ${reason}, paused_until = now() + make_interval(secs => ${retryAfterSeconds})`;
    return { sent: false, error: reason, permanent };
  }
}

async function deliver(db: Db, slack: WebClient, post: Post): Promise<Sent> {
  const { member, content, noteChannel, sentChannel, sentTs } = post;
  if (sentChannel && sentTs)
    return slack.chat.update({ channel: sentChannel, ts: sentTs, parse: 'none', ...content });
  if (noteChannel) {
    const note = { channel: noteChannel, thread_ts: post.noteThreadTs ?? undefined, ...content };
    if (isDirect(noteChannel)) return slack.chat.postMessage({ ...note, ...AS_IT_IS });
    await slack.chat.postEphemeral({ ...note, user: member });
    return {};
  }
  const { channel = member, ts } = post.threadId ? await answerThread(db, slack, post) : {};
  return slack.chat.postMessage({ channel, thread_ts: ts, ...content, ...AS_IT_IS });
}

/**
 * Answers in the original thread if its channel is open, otherwise in a direct message. A private chat stays private.
 */
async function answerThread(db: Db, slack: WebClient, { threadId, member }: Post): Promise<Sent> {
  const thread = await db.first<Required<Sent> & { isSettled: boolean; title: string | null }>`
    select coalesce(private_channel, channel) as channel, coalesce(private_ts, ts) as ts, title,
      private_ts is not null or channel = any(open_channels) as is_settled
    from slack_threads join chats on chats.id = chat_id, slack_app where slack_threads.id = ${threadId}`;
  if (!thread || thread.isSettled) return thread ?? {};

  const opening = slackContentOf([
    { text: 'You asked: ', style: { bold: true } },
    { text: thread.title ?? '' },
  ]);
  const { channel, ts } = await slack.chat.postMessage({ channel: member, ...opening, ...AS_IT_IS });
  await db.run`update slack_threads set private_channel = ${channel}, private_ts = ${ts} where id = ${threadId}`;
  return { channel, ts };
}
