import { z } from 'zod';
import type { Actor } from '../access/actor';
import { idsByName } from '../access/principals';
import type { Vault } from '../access/vault';
import { requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { findObject, objectRef } from '../estate/objects';
import { refuseDuplicate } from '../store/conflicts';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { oldestFirst, type Page, type PageRequest, toPage } from '../store/page';
import { assignments, type Sql, sql } from '../store/sql';
import { dropQueued } from './deliveries';
import { type ChannelDestination, channelKind, destination } from './destinations';
import { messageType } from './post';

const refuseTakenName = refuseDuplicate('name: another channel has this name');

/** A paging service wakes someone for every notice, so it is sent only alerts unless an admin chooses more. */
function defaultTypes(kind: ChannelDestination['kind']): string[] {
  return kind === 'pagerduty' ? ['alert'] : ['alert', 'approval-request'];
}

export const channelRef = z.union([id, z.string().min(1).max(100)]).describe("The channel's name or id");
type ChannelRef = z.output<typeof channelRef>;

export const channelChanges = z
  .strictObject({
    name: z
      .string()
      .trim()
      .max(100)
      .regex(/^\P{Cc}+$/u, 'must be one line of text')
      .refine((name) => !/^[\d.]+$/.test(name), 'must not look like an id'),
    destination: destination.describe('Replaced as a whole, and never returned'),
    types: z
      .array(messageType)
      .max(3)
      .describe('Alerts and approval requests by default. For PagerDuty, only alerts'),
    scope: objectRef.nullable().describe('Take only messages about objects in this subtree'),
    audience: z
      .array(z.string().max(100))
      .max(1000)
      .describe('The users and groups whose personal messages are sent to this channel in full'),
    enabled: z.boolean(),
  })
  .partial();
type ChannelChanges = z.output<typeof channelChanges>;

export const newChannel = channelChanges.required({ name: true, destination: true });

export const channelView = z.object({
  id,
  name: z.string(),
  kind: channelKind,
  recipients: z.array(z.string()).describe('The addresses of a mail channel'),
  types: z.array(messageType),
  scopeId: id.nullable(),
  scope: z
    .string()
    .nullable()
    .describe('The name of the scope object. Null if there is no scope, or the object was deleted'),
  audience: z.array(z.string()),
  enabled: z.boolean(),
  queued: z.int(),
  lastError: z.string().nullable().describe('Why the latest attempt failed, if it did'),
  lastSentAt: timestamp.nullable(),
  createdAt: timestamp,
});
export type ChannelView = z.output<typeof channelView>;

interface Editor {
  db: Db;
  vault: Vault;
  actor: Actor;
}

function selectChannels(db: Db, condition: Sql): Promise<ChannelView[]> {
  return db.all<ChannelView>`
    select channels.id, channels.name, kind, recipients, types, scope_id, objects.name as scope, enabled,
      last_error, last_sent_at, channels.created_at,
      array(select name from principals where id = any(audience_ids) order by name) as audience,
      (select count(*) from deliveries where channel_id = channels.id and state = 'queued') as queued
    from channels left join objects on objects.id = scope_id where ${condition}`;
}

export async function listChannels(db: Db, page: PageRequest): Promise<Page<ChannelView>> {
  return toPage(await selectChannels(db, sql`true ${oldestFirst(sql`channels.id`, page)}`), page);
}

export async function findChannel(db: Db, ref: ChannelRef): Promise<ChannelView> {
  const [channel] = await selectChannels(
    db,
    sql`lower(${String(ref)}) in (channels.id::text, lower(channels.name))`,
  );
  return requireFound(channel, `Channel ${ref}`);
}

export async function destinationOf(db: Db, vault: Vault, channelId: number): Promise<ChannelDestination> {
  const [sealed] = await db.column<Buffer>`select destination from channels where id = ${channelId}`;
  return vault.open<ChannelDestination>(requireFound(sealed, `Channel ${channelId}`));
}

export async function createChannel(
  editor: Editor,
  input: z.output<typeof newChannel>,
): Promise<ChannelView> {
  const row = await toRow(editor, input);
  const created = await editor.db.one<{ id: number }>`
    insert into channels (name, kind, destination, recipients, types, scope_id, enabled, audience_ids)
    values (${row.name}, ${row.kind}, ${row.destination}, ${row.recipients}, ${row.types ?? defaultTypes(input.destination.kind)},
      ${row.scopeId}, ${row.enabled ?? true}, ${row.audienceIds ?? []})
    returning id`.catch(refuseTakenName);
  return findChannel(editor.db, created.id);
}

export async function updateChannel(
  editor: Editor,
  ref: ChannelRef,
  changes: ChannelChanges,
): Promise<ChannelView> {
  const { db } = editor;
  const { id: channelId, name } = await findChannel(db, ref);
  const row = await toRow(editor, { name, ...changes });
  await db.run`update channels set ${assignments(row)} where id = ${channelId}`.catch(refuseTakenName);

  // This refuses if `nocturne reset-key` dropped the destination, and no new one was given.
  if (changes.enabled) await destinationOf(db, editor.vault, channelId);
  if (changes.enabled === false) await dropQueued(db, channelId, 'The channel was disabled');
  if (changes.destination) await resetChannelState(db, channelId);
  return findChannel(db, channelId);
}

export async function deleteChannel(db: Db, ref: ChannelRef): Promise<void> {
  await db.run`delete from channels where id = ${(await findChannel(db, ref)).id}`;
}

/** Deliveries that were waiting to retry the old destination go to the new destination at once. */
async function resetChannelState(db: Db, channelId: number): Promise<void> {
  await db.run`
    update channels set paused_until = null, last_error = null, failure_told_at = null where id = ${channelId}`;
  await db.run`update deliveries set due_at = now() where channel_id = ${channelId} and state = 'queued'`;
  await wake(db, 'notification', channelId);
}

interface ChannelRow extends Pick<ChannelView, 'name' | 'kind' | 'types' | 'enabled' | 'recipients'> {
  scopeId: number | null | '';
  audienceIds: number[];
  destination: Buffer;
}

async function toRow({ db, vault, actor }: Editor, changes: ChannelChanges): Promise<Partial<ChannelRow>> {
  const { name, types, enabled, scope, audience, destination: to } = changes;
  return {
    name,
    types,
    enabled,
    scopeId: scope && (await findObject(db, actor, scope)).id,
    audienceIds: audience && (await idsByName(db, 'user or group', audience, 'audience')),
    ...(to && { kind: to.kind, destination: vault.seal(to), recipients: to.kind === 'email' ? to.to : [] }),
  };
}
