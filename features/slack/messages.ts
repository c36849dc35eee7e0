import { z } from 'zod';
import { requireRight } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { createChat, stopChat } from '../../engine/chats/chats';
import { chatMessage, sendMessage } from '../../engine/chats/turns';
import { recordAudit } from '../../engine/gate/audit';
import { parseInput } from '../../engine/gate/checks';
import type { Context } from '../../engine/gate/operation';
import { selectRuns } from '../../engine/loop/run-views';
import { answerQuestion } from '../../engine/runs/questions';
import { slackContentOf } from './blocks';
import { codeIn, link, linkOf, NOT_LINKED, type SlackLink, spendCode } from './links';
import { queueNote, queueReply, type SlackOrigin } from './posts';

/** A person's own new message to the bot. Edits, joins and whatever a bot wrote do not match. */
export const messageEvent = z
  .object({
    type: z.enum(['app_mention', 'message']),
    subtype: z.enum(['file_share', 'thread_broadcast']).optional(),
    bot_id: z.null().optional(),
    channel_type: z.string().optional(),
    user: z.string(),
    channel: z.string(),
    ts: z.string(),
    thread_ts: z.string().optional(),
    text: z.string().default(''),
  })
  .refine(({ type, channel_type }) => type === 'app_mention' || channel_type === 'im');

export interface SlackMessage extends SlackOrigin {
  ts: string;
  text: string;
}

interface Thread {
  id: number;
  chatId: number;
}

export function isDirect(channel: string): boolean {
  return channel.startsWith('D');
}

/** A Refusal is shown to the person who wrote the message. */
export async function takeMessage(services: Omit<Context, 'actor'>, message: SlackMessage): Promise<void> {
  const code = codeIn(message.text);
  if (code) return takeCode(services.db, message, code);
  const writer = await linkOf(services.db, message.member);
  if (!writer) throw new Refusal('unauthenticated', NOT_LINKED);
  requireRight(writer.actor, 'use-assistant');
  if (!message.text) throw new Refusal('invalid', 'Please write your question as text. I do not read files.');
  await converse({ ...services, actor: writer.actor }, writer, message);
}

async function takeCode(tx: Db, message: SlackMessage, code: string): Promise<void> {
  const user = await spendCode(tx, code);
  if (!isDirect(message.channel)) {
    return queueNote(
      tx,
      message,
      'Others can read that code, so it is void. Send me a new one in a direct message.',
    );
  }
  if (!user)
    return queueNote(
      tx,
      message,
      'That code is wrong, used or expired. Get a new one under Account in Nocturne.',
    );
  await link(tx, message.member, user.id);
  await queueNote(
    tx,
    message,
    `You are ${user.name} in Nocturne. What you ask and approve here is done in that name.`,
  );
}

async function converse(context: Context, writer: SlackLink, message: SlackMessage): Promise<void> {
  const { db, actor } = context;
  const { id: threadId, chatId } =
    (await findThread(db, writer, message)) ?? (await startThread(context, writer, message));
  const audit = (operation: string, id: number): Promise<void> =>
    recordAudit(db, { userId: actor.id, operation, result: 'done', details: { id, via: 'Slack' } });

  const [turn] = await selectRuns(
    db,
    sql`runs.id = (select last_run_id from chats where id = ${chatId}) and ended_at is null`,
  );
  if (turn && /^stop[.!]?$/i.test(message.text)) {
    await stopChat(db, actor, chatId);
    return audit('stop-chat', chatId);
  }
  const text = parseInput(chatMessage, message.text);
  const questionId = turn?.questionIds[0];
  if (questionId) {
    await answerQuestion(context, questionId, text);
    return audit('answer-question', questionId);
  }
  if (turn)
    throw new Refusal(
      'conflict',
      'I am still on your last message. Send this again afterwards, or write "stop".',
    );

  const runId = await sendMessage(context, chatId, text);
  await db.run`insert into slack_turns (run_id, thread_id) values (${runId}, ${threadId})`;
  await audit('send-message', chatId);
  await acknowledge(db, writer, threadId, message);
}

/** Each person in a thread has their own chat, so that nobody gets context that was read with another user's rights. */
function findThread(
  tx: Db,
  writer: SlackLink,
  { channel, threadTs, ts }: SlackMessage,
): Promise<Thread | undefined> {
  const root = threadTs ?? ts;
  return tx.first<Thread>`
    select id, chat_id from slack_threads where link_id = ${writer.id}
      and ((channel = ${channel} and ts = ${root}) or (private_channel = ${channel} and private_ts = ${root}))`;
}

async function startThread(
  context: Context,
  writer: SlackLink,
  { channel, threadTs, ts }: SlackMessage,
): Promise<Thread> {
  const root = threadTs ?? ts;
  const [privateChannel, privateTs] = isDirect(channel) ? [channel, root] : [];
  return context.db.one<Thread>`
    insert into slack_threads (link_id, chat_id, channel, ts, private_channel, private_ts)
    values (${writer.id}, ${await createChat(context, {})}, ${channel}, ${root}, ${privateChannel}, ${privateTs})
    returning id, chat_id`;
}

async function acknowledge(
  tx: Db,
  writer: SlackLink,
  threadId: number,
  message: SlackMessage,
): Promise<void> {
  const answeredHere =
    isDirect(message.channel) ||
    (await tx.first`
      select from slack_threads, slack_app
      where id = ${threadId} and private_ts is null and channel = any(open_channels)`);
  if (answeredHere) await queueReply(tx, writer, threadId, slackContentOf([{ text: 'Looking into it…' }]));
  else await queueNote(tx, message, 'Others can read this channel, so I will answer in a direct message.');
}
