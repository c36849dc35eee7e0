import { z } from 'zod';
import { type Actor, requireRight } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { findObject } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { assignments } from '../../core/store/sql';
import type { Context } from '../gate/operation';
import { type Permission, permission, withinRights } from '../gate/permission-levels';
import { attach, MAX_ATTACHMENTS } from '../knowledge/attachments';
import { getRun } from '../loop/run-views';
import { cancelRunsOf } from '../runs/stop';
import { findMode } from './modes';

export interface Chat {
  id: number;
  userId: number;
  title: string | null;
  mode: string;
  permission: Permission;
  provider: string | null;
  objectId: number | null;
  incidentId: number | null;
  lastRunId: number | null;
  clearedThrough: number;
  countedFrom: number;
  updatedAt: Date;
}

export const chatChoices = z
  .object({
    title: z.string().trim().min(1).max(255),
    mode: z
      .string()
      .max(32)
      .describe("A mode's key. Choosing one also sets its permission, unless that is given"),
    permission,
    provider: z.string().max(255).nullable().describe('Null uses the provider of the `interactive` slot'),
    objectId: id.nullable().describe('What the chat is about'),
    incidentId: id.nullable().describe('The incident that it is about'),
  })
  .partial();
type Choices = z.output<typeof chatChoices>;

export const newChat = chatChoices.extend({
  runId: id.optional().describe('A finished run to continue from'),
  documentIds: z
    .array(id)
    .max(MAX_ATTACHMENTS)
    .optional()
    .describe('Documents to attach before the first message'),
});

/** Only its own user can change a chat. */
export async function lockOwnChat(tx: Db, actor: Actor, chatId: number): Promise<Chat> {
  const chat =
    await tx.first<Chat>`select * from chats where id = ${chatId} and user_id = ${actor.id} for no key update`;
  return requireFound(chat, `Chat ${chatId}`);
}

export async function updateChat(tx: Db, chatId: number, changes: Partial<Omit<Chat, 'id'>>): Promise<void> {
  await tx.run`update chats set ${assignments({ ...changes, updatedAt: new Date() })} where id = ${chatId}`;
}

export async function createChat(
  context: Context,
  { runId, documentIds = [], ...choices }: z.output<typeof newChat>,
): Promise<number> {
  const { db, actor } = context;
  const origin = runId === undefined ? undefined : await getRun(db, actor, runId);
  if (origin && !origin.endedAt) throw new Refusal('conflict', `Run ${runId} has not ended`);

  const { key } = await findMode(db, choices.mode);
  const chat = await db.one<{ id: number }>`
    insert into chats (user_id, mode, permission, last_run_id) values (${actor.id}, ${key}, 'ask', ${runId}) returning id`;
  await editChat(context, chat.id, { ...choices, mode: key });
  for (const documentId of documentIds) await attach(db, actor, { kind: 'chat', id: chat.id }, documentId);
  return chat.id;
}

/** A turn in progress keeps the settings that it started with. */
export async function editChat(context: Context, chatId: number, choices: Choices): Promise<void> {
  const { db, actor, models, redact } = context;
  await lockOwnChat(db, actor, chatId);
  if (choices.permission === 'go-nuts') requireRight(actor, 'go-nuts');
  if (choices.objectId) await findObject(db, actor, choices.objectId);
  if (choices.incidentId) await describeIncident(context, choices.incidentId);
  const providers = models.providers().map(({ name }) => name);
  if (choices.provider && !providers.includes(choices.provider)) {
    throw new Refusal('invalid', `provider: choose one of ${providers.join(', ')}`);
  }
  const ofMode = choices.mode === undefined ? undefined : (await findMode(db, choices.mode)).permission;
  await updateChat(db, chatId, {
    ...choices,
    title: choices.title && (await redact(choices.title)),
    permission: choices.permission ?? (ofMode && withinRights(actor, ofMode)),
  });
}

/** Stops the turn that is under way, if there is one. What it had done stays in the history. */
export async function stopChat(tx: Db, actor: Actor, chatId: number): Promise<Chat> {
  const chat = await lockOwnChat(tx, actor, chatId);
  await cancelRunsOf(tx, 'chat', chatId, 'Stopped.');
  return chat;
}

/** Forgets the history and the loaded skills, and keeps the id. */
export async function clearChat(tx: Db, actor: Actor, chatId: number): Promise<void> {
  const { lastRunId, clearedThrough } = await stopChat(tx, actor, chatId);
  await updateChat(tx, chatId, { lastRunId: null, title: null, clearedThrough: lastRunId ?? clearedThrough });
}

export async function resetCounter(tx: Db, actor: Actor, chatId: number): Promise<void> {
  const { lastRunId, clearedThrough } = await lockOwnChat(tx, actor, chatId);
  await updateChat(tx, chatId, { countedFrom: lastRunId ?? clearedThrough });
}

/**
 * Deletes a chat and its transcripts, but not its audit rows. A turn that sent a write or had a change
 * approved is kept until retention ends, because the ledger refers to it. So is a turn that another chat
 * continues, and all turns before a kept turn.
 */
export async function deleteChat(tx: Db, actor: Actor, chatId: number): Promise<void> {
  await stopChat(tx, actor, chatId);
  await tx.run`delete from chats where id = ${chatId}`;
  await tx.run`
    with own as (select id, root_id from runs where kind = 'chat' and subject_id = ${chatId}),
    needed as (
      select root_id from own
      where exists (select from calls join ledger on call_id = calls.id where run_id = own.id)
        or exists (select from calls join changes on waiting_call_id = calls.id where run_id = own.id)
        or exists (select from chats where last_run_id = own.id)
        or exists (select from runs where continues_run_id = own.id and id not in (select id from own)))
    delete from runs where id in (select id from own where root_id > (select coalesce(max(root_id), 0) from needed))`;
}

/** Refuses if the actor may not see the incident. */
export function describeIncident({ db, actor, features }: Context, incidentId: number): Promise<object> {
  const [describe] = features.flatMap((feature) => feature.describeIncident ?? []);
  return requireFound(describe, `Incident ${incidentId}`)(db, actor, incidentId);
}
