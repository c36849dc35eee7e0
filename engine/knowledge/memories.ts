import { z } from 'zod';
import { type Actor, hasRight, RIGHTS } from '../../core/access/actor';
import { OPERATOR_ACCOUNTS } from '../../core/access/load-actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findObject, objectRef } from '../../core/estate/objects';
import { isAuthorOrCanReadScope, readScopeSql } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import type { CallContext, Context } from '../gate/operation';
import { makeTaskPrivate } from '../loop/sharing';
import { narrowerThan, recordSourcesRead } from './trust';

const MAX_MEMORIES = 100;

export const memoryKey = z.object({
  key: z.string().min(1).max(128),
  object: objectRef.optional().describe("What it is about. Without one, it is the user's own"),
});
type Key = z.output<typeof memoryKey>;

export const memoryValue = z.string().max(16_000);

export const memoryView = z.object({
  id,
  key: z.string(),
  value: z.string(),
  objectId: id.nullable(),
  object: z.string().nullable(),
  user: z.string().nullable().describe('The user that it belongs to, if it is not about an object'),
  origin: z.enum(['person', 'run']),
  author: z.string().nullable(),
  runId: id.nullable(),
  editor: z.string().nullable().describe('The person who last corrected it'),
  suspect: z
    .boolean()
    .describe(
      'Its run had read suspect text, or its token had fewer rights than the reader, and no person has confirmed it',
    ),
  narrowedTo: z.array(z.enum(RIGHTS)).nullable().describe('The rights of the narrowed token that wrote it'),
  updatedAt: timestamp,
});
export type Memory = z.output<typeof memoryView>;

export const memoryFilter = pageRequest.extend({
  search: z.string().max(255).optional().describe('Words that must all be in its key or value'),
  object: objectRef.optional(),
  runId: id.optional(),
});

/**
 * A user's own memories are private, like chats. Users who manage operators can read the operators' memories.
 */
function visibleTo(actor: Actor): Sql {
  if (hasRight(actor, 'administer')) return sql`true`;
  return sql`(user_id = ${actor.id} or (${isAuthorOrCanReadScope(actor, sql`author_id`, sql`sight`)} and (
    (object_id is not null and ${objectAllows(actor, sql`memories.object_id`)})
    or (user_id in ${OPERATOR_ACCOUNTS} and ${hasRight(actor, 'manage-operators')}))))`;
}

export function selectMemories(db: Db, actor: Actor, condition: Sql): Promise<Memory[]> {
  const nameOf = (userId: Sql): Sql => sql`(select name from principals where id = ${userId})`;
  return db.all<Memory>`
    select id, key, value, object_id, (select name from objects where id = object_id) as object,
      ${nameOf(sql`user_id`)} as "user", origin, ${nameOf(sql`author_id`)} as author, run_id,
      ${nameOf(sql`editor_id`)} as editor, suspect, narrowed_to, updated_at
    from (
      select id, key, value, object_id, user_id, origin, author_id, run_id, editor_id, sight, narrowed_to, updated_at,
        suspect or ${narrowerThan(actor)} as suspect
      from memories
    ) memories where ${visibleTo(actor)} and ${condition}`;
}

/** A run never gets other users' own memories, even if its user is an admin. */
export async function listMemories(
  context: CallContext,
  filter: z.output<typeof memoryFilter>,
): Promise<Page<Memory>> {
  const { db, actor, call } = context;
  const words = filter.search?.match(/\S+/g) ?? [];
  const condition = allOf(
    call && sql`user_id is null or user_id = ${actor.id}`,
    filter.object !== undefined && sql`object_id = ${(await findObject(db, actor, filter.object)).id}`,
    filter.runId && sql`run_id = ${filter.runId}`,
    ...words.map((word) => sql`strpos(lower(key || ' ' || value), lower(${word})) > 0`),
  );
  const page = toPage(
    await selectMemories(db, actor, sql`${condition} ${newestFirst(sql`id`, filter)}`),
    filter,
  );
  if (call && page.items.some(({ user }) => user !== null)) await makeTaskPrivate(db, call.runId);
  await recordSourcesRead(context, 'Memory', page.items);
  return page;
}

/** The column and id that a memory is stored under: its object, or else its user. */
async function ownerOf({ db, actor }: Context, object: Key['object']): Promise<[column: Sql, id: number]> {
  if (object === undefined) return [sql`user_id`, actor.id];
  return [sql`object_id`, (await findObject(db, actor, object)).id];
}

export async function memoriesOn(context: Context, object: Key['object']): Promise<Memory[]> {
  const [column, ownerId] = await ownerOf(context, object);
  return selectMemories(context.db, context.actor, sql`${column} = ${ownerId} order by key`);
}

/** Keys are stored redacted, so they are looked up redacted too. */
export async function findMemory(context: Context, wanted: Key): Promise<Memory> {
  const key = await context.redact(wanted.key);
  const [column, ownerId] = await ownerOf(context, wanted.object);
  const [memory] = await selectMemories(
    context.db.prepared,
    context.actor,
    sql`${column} = ${ownerId} and key = ${key}`,
  );
  return requireFound(memory, `The key "${key}"`);
}

function refuseOverwritingUserMemory({ call }: CallContext, { key, origin, editor }: Memory): void {
  if (call && (origin === 'person' || editor !== null))
    throw new Refusal('forbidden', `A person wrote or corrected "${key}", so only a person can change it`);
}

/** Refuses to overwrite a memory that the actor may not read. */
export async function saveMemory(
  context: CallContext,
  entry: Key & { value: string },
): Promise<{ id: number; key: string }> {
  const { db, actor, call, redact } = context;
  const key = await redact(entry.key);
  const [column, ownerId] = await ownerOf(context, entry.object);
  if (call && entry.object === undefined) await makeTaskPrivate(db, call.runId);
  await db.serialize(`memories ${ownerId}`);
  const keys = await db.column<string>`select key from memories where ${column} = ${ownerId}`;
  const [old] = await selectMemories(db, actor, sql`${column} = ${ownerId} and key = ${key} for update`);
  if (old) refuseOverwritingUserMemory(context, old);
  else if (keys.includes(key))
    throw new Refusal('conflict', `The key "${key}" belongs to someone else. Choose another.`);
  else if (keys.length >= MAX_MEMORIES)
    throw new Refusal(
      'too-large',
      `An object or a user holds ${MAX_MEMORIES} keys at most. Remove one first.`,
    );

  const columns = sql`value, origin, author_id, run_id, editor_id, sight, suspect, narrowed_to, updated_at`;
  const values = sql`${await redact(entry.value)}, ${call ? 'run' : 'person'}, ${actor.id}, ${call?.runId}, null,
    ${readScopeSql(actor.id, call?.runId)}, exists (select from runs where id = ${call?.runId} and runs.suspect is not null),
    ${actor.narrowedTo}, now()`;
  return db.one`
    insert into memories (${column}, key, ${columns}) values (${ownerId}, ${key}, ${values})
    on conflict (${column}, key) do update set (${columns}) = (${values}) returning id, key`;
}

export async function forgetMemory(context: CallContext, wanted: Key): Promise<{ removed: string }> {
  const memory = await findMemory(context, wanted);
  refuseOverwritingUserMemory(context, memory);
  await deleteMemory(context, memory.id);
  return { removed: memory.key };
}

export async function getMemory({ db, actor }: Context, memoryId: number): Promise<Memory> {
  const [memory] = await selectMemories(db, actor, sql`id = ${memoryId}`);
  return requireFound(memory, `Memory ${memoryId}`);
}

/** Corrects a memory, or confirms it if no value is given. Its origin does not change. */
export async function editMemory(context: Context, memoryId: number, value?: string): Promise<Memory> {
  const old = await getMemory(context, memoryId);
  await context.db.run`
    update memories set value = ${await context.redact(value ?? old.value)}, editor_id = ${context.actor.id},
      suspect = false, narrowed_to = ${context.actor.narrowedTo}, updated_at = now()
    where id = ${memoryId}`;
  return getMemory(context, memoryId);
}

export async function deleteMemory(context: Context, memoryId: number): Promise<void> {
  await getMemory(context, memoryId);
  await context.db.run`delete from memories where id = ${memoryId}`;
}
