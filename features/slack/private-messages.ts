import type { KnownBlock } from '@slack/types';
import { shorten } from '../../core/common/text';
import { findMessage, type MessageView } from '../../core/messages/messages';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import { isNew } from './app';
import { pointTo, slackContentOf } from './blocks';
import { linkOf } from './links';
import { postDestination, queuePost } from './posts';

const MAX_BODY_LENGTH = 2000;

/**
 * Sends each private message, such as an escalation or the end of a task, to its linked recipients. One that is more
 * than an hour old, as when the app has just been connected, stays in the inbox.
 */
export async function sendPrivateMessages(db: Db): Promise<void> {
  const messageIds = await db.column<number>`
    select id from messages where private and created_at > now() - interval '1 hour'
      and not exists (select from slack_handled where key = 'private ' || messages.id)
    order by id`;
  for (const messageId of messageIds) await db.transaction((tx) => sendToRecipients(tx, messageId));
}

async function sendToRecipients(tx: Db, messageId: number): Promise<void> {
  if (!(await isNew(tx, `private ${messageId}`))) return;
  const members = await tx.column<string>`
    select member from slack_links, messages where messages.id = ${messageId}
      and recipient_ids && (array(select group_id from memberships where user_id = slack_links.user_id) || user_id)`;
  for (const member of members) {
    const link = await linkOf(tx, member);
    const message = link && (await findMessage(tx, link.actor, messageId));
    if (!link || !message) continue;
    const spans = [
      { text: `${message.title}\n`, style: { bold: true } } as const,
      { text: message.body && `${shorten(message.body, MAX_BODY_LENGTH)}\n` },
      pointTo(await postDestination(tx, message.link ?? `/messages/${messageId}`)),
    ];
    await queuePost(
      tx,
      sql`insert into slack_posts (team_id, member, link_id, content)
        select team_id, ${member}, ${link.id}, ${json(slackContentOf(spans, ...controlsOf(message)))} from slack_app`,
    );
  }
}

/** The button names the message and its time, so that it cannot act on another incident of that id after a restore. */
function controlsOf({ id, link, createdAt }: MessageView): KnownBlock[] {
  if (!link?.startsWith('/incidents/')) return [];
  const text = { type: 'plain_text', text: 'Acknowledge' } as const;
  const value = `${id}:${+createdAt}`;
  return [
    {
      type: 'actions',
      elements: [{ type: 'button', action_id: 'acknowledge', text, style: 'primary', value }],
    },
  ];
}
