import { publicUrlOf } from '../../core/messages/notice';
import type { Db } from '../../core/store/db';
import { json, type Sql, sql } from '../../core/store/sql';
import { type Place, type SlackContent, slackContentOf } from './blocks';
import type { SlackLink } from './links';

/** Anyone in the workspace can trigger a note, so notes must not be able to fill the queue. */
const MAX_WAITING_NOTES = 5;

/** Who wrote or clicked, and where. */
export interface SlackOrigin {
  member: string;
  channel: string;
  threadTs?: string;
}

export async function postDestination(db: Db, path: string): Promise<Place> {
  return { path, url: await publicUrlOf(db, path) };
}

/** Queues a delivery for the post that `write` inserts or updates, if there is one. */
export async function queuePost(db: Db, write: Sql): Promise<void> {
  await db.run`with post as (${write} returning id) insert into deliveries (slack_post_id) select id from post`;
}

/** Queues a short note that only this member sees. */
export async function queueNote(
  tx: Db,
  { member, channel, threadTs }: SlackOrigin,
  text: string,
): Promise<void> {
  const post = sql`
    insert into slack_posts (team_id, member, note_channel, note_thread_ts, content)
    select team_id, ${member}, ${channel}, ${threadTs}, ${json(slackContentOf([{ text }]))} from slack_app
    where ${MAX_WAITING_NOTES} > (
      select count(*) from slack_posts where member = ${member} and note_channel is not null)`;
  await queuePost(tx, post);
}

/** Queues a message in a thread's chat. Whether it is public or direct is decided when it is sent. */
export async function queueReply(
  tx: Db,
  link: SlackLink,
  threadId: number,
  content: SlackContent,
): Promise<void> {
  const post = sql`
    insert into slack_posts (team_id, member, link_id, thread_id, content)
    select team_id, ${link.member}, ${link.id}, ${threadId}, ${json(content)} from slack_app`;
  await queuePost(tx, post);
}
