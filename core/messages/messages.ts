import { z } from 'zod';
import { type Actor, hasRight, RIGHTS } from '../access/actor';
import { allObjectsAllow } from '../access/visibility';
import { requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { canReadRequesterScope, canReadScope } from '../estate/read-scope';
import type { Db } from '../store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, type Sql, sql } from '../store/sql';
import { messageType, textColumnsIf } from './post';

export const messageView = z.object({
  id,
  type: messageType,
  title: z.string(),
  body: z.string(),
  link: z.string().nullable().describe("The item that it is about, as the console's path"),
  objectIds: z.array(id),
  read: z.boolean(),
  approvalId: id.nullable(),
  approvalState: z.string().nullable().describe("The approval's state now"),
  createdAt: timestamp,
  expiresAt: timestamp,
});
export type MessageView = z.output<typeof messageView>;

export const messageFilter = pageRequest.extend({
  type: messageType.optional(),
  unread: z.boolean().optional(),
});

/** Ends a `select`: the actor's messages, each with its approval. */
function fromInboxOf(actor: Actor): Sql {
  const selves = sql`array(
    select group_id from memberships join principals on principals.id = group_id
    where user_id = ${actor.id} and enabled) || ${actor.id}::integer`;
  const rights = RIGHTS.filter((right) => hasRight(actor, right));
  return sql`from messages left join approvals on approvals.id = approval_id where ${allOf(
    sql`messages.expires_at > now()`,
    sql`recipient_ids && (${selves}) or recipient_right = any(${rights})`,
    allObjectsAllow(actor, sql`messages.object_ids`),
    // As with the approval itself: without a target, it could mention anything that the requester can read.
    sql`approval_id is null or messages.object_ids <> '{}' or ${canReadRequesterScope(actor)}`,
  )}`;
}

function readBy(actor: Actor): Sql {
  return sql`exists (select from message_reads where message_id = messages.id and user_id = ${actor.id})`;
}

function selectMessages(db: Db, actor: Actor, condition: Sql): Promise<MessageView[]> {
  return db.all<MessageView>`
    select messages.id, type, ${textColumnsIf(canReadScope(actor, sql`sight`))}, link, messages.object_ids,
      ${readBy(actor)} as read, approval_id, approvals.state as approval_state, messages.created_at, messages.expires_at
    ${fromInboxOf(actor)} and ${condition}`;
}

export async function listMessages(
  db: Db,
  actor: Actor,
  filter: z.output<typeof messageFilter>,
): Promise<Page<MessageView>> {
  const condition = allOf(
    filter.type && sql`type = ${filter.type}`,
    filter.unread !== undefined && sql`${readBy(actor)} <> ${filter.unread}`,
  );
  const rows = await selectMessages(db, actor, sql`${condition} ${newestFirst(sql`messages.id`, filter)}`);
  return toPage(rows, filter);
}

export async function findMessage(db: Db, actor: Actor, messageId: number): Promise<MessageView | undefined> {
  return (await selectMessages(db, actor, sql`messages.id = ${messageId}`))[0];
}

export async function getMessage(db: Db, actor: Actor, messageId: number): Promise<MessageView> {
  return requireFound(await findMessage(db, actor, messageId), `Message ${messageId}`);
}

export function countUnread(db: Db, actor: Actor): Promise<{ unread: number }> {
  return db.one`select count(*) as unread ${fromInboxOf(actor)} and not ${readBy(actor)}`;
}

export async function markRead(db: Db, actor: Actor, messageId: number): Promise<MessageView> {
  await markWhere(db, actor, sql`messages.id = ${messageId}`);
  return getMessage(db, actor, messageId);
}

export async function markAllRead(db: Db, actor: Actor, upToId?: number): Promise<{ marked: number }> {
  return { marked: await markWhere(db, actor, allOf(upToId && sql`messages.id <= ${upToId}`)) };
}

function markWhere(db: Db, actor: Actor, condition: Sql): Promise<number> {
  return db.run`
    insert into message_reads (message_id, user_id)
    select messages.id, ${actor.id} ${fromInboxOf(actor)} and ${condition} order by messages.id
    on conflict do nothing`;
}
