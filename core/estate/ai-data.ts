import { z } from 'zod';
import type { Actor } from '../access/actor';
import { found, Refusal } from '../common/errors';
import { timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { findObject, type ObjectRef } from './objects';
import { mayReadModelText } from './sources';

const MAX_KEYS = 100;

export const aiData = z.object({ value: z.string(), author: z.string().nullable(), updatedAt: timestamp });
type AiData = z.output<typeof aiData>;

interface Entry {
  object: ObjectRef;
  key: string;
}

async function entriesOf(db: Db, actor: Actor, ref: ObjectRef): Promise<Sql> {
  const object = await findObject(db, actor, ref);
  return sql`object_id = ${object.id} and ${mayReadModelText(actor, sql`author_id`)}`;
}

export async function listAiDataKeys(db: Db, actor: Actor, ref: ObjectRef): Promise<string[]> {
  return db.column`select key from object_ai_data where ${await entriesOf(db, actor, ref)} order by key`;
}

export async function getAiData(db: Db, actor: Actor, { object, key }: Entry): Promise<AiData> {
  const entry = await db.first<AiData>`
    select value, (select name from principals where id = author_id) as author, updated_at
    from object_ai_data where ${await entriesOf(db, actor, object)} and key = ${key}`;
  return found(entry, `The key "${key}"`);
}

/** The key and the value must already be redacted. Nobody overwrites what they may not read. */
export async function setAiData(db: Db, actor: Actor, entry: Entry & { value: string }): Promise<void> {
  const { key, value } = entry;
  const object = await findObject(db, actor, entry.object);
  const { others } = await db.one<{ others: number }>`
    select count(*) as others from object_ai_data where object_id = ${object.id} and key <> ${key}`;
  if (others >= MAX_KEYS)
    throw new Refusal('too-large', `An object holds ${MAX_KEYS} keys at most. Remove one first.`);
  const stored = await db.run`
    insert into object_ai_data (object_id, key, value, author_id) values (${object.id}, ${key}, ${value}, ${actor.id})
    on conflict (object_id, key) do update set value = excluded.value, author_id = excluded.author_id, updated_at = now()
    where ${mayReadModelText(actor, sql`object_ai_data.author_id`)}`;
  if (stored === 0)
    throw new Refusal('conflict', `The key "${key}" belongs to someone else. Choose another.`);
}

export async function removeAiData(db: Db, actor: Actor, { object, key }: Entry): Promise<void> {
  const removed = await db.first`
    delete from object_ai_data where ${await entriesOf(db, actor, object)} and key = ${key} returning key`;
  found(removed, `The key "${key}"`);
}
