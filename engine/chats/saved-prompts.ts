import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';

const MAX_PER_USER = 1000;

export const promptFields = z.object({
  name: z.string().trim().min(1).max(255),
  description: z.string().trim().max(2000).optional(),
  promptText: z.string().trim().min(1).max(32_000),
});
type PromptFields = z.output<typeof promptFields>;

export const savedPrompt = promptFields.required().extend({ id });
export type SavedPrompt = z.output<typeof savedPrompt>;

export async function listPrompts(db: Db, actor: Actor, page: PageRequest): Promise<Page<SavedPrompt>> {
  const rows = await db.all<SavedPrompt>`
    select id, name, description, prompt_text from saved_prompts
    where user_id = ${actor.id} ${oldestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

/** Only its own user can read a saved prompt. */
export async function getPrompt(db: Db, actor: Actor, promptId: number): Promise<SavedPrompt> {
  const prompt = await db.first<SavedPrompt>`
    select id, name, description, prompt_text from saved_prompts where id = ${promptId} and user_id = ${actor.id}`;
  return requireFound(prompt, `Saved prompt ${promptId}`);
}

export async function createPrompt(context: Context, fields: PromptFields): Promise<SavedPrompt> {
  const { db, actor } = context;
  const { count } = await db.one<{ count: number }>`
    select count(*)::integer from saved_prompts where user_id = ${actor.id}`;
  if (count >= MAX_PER_USER)
    throw new Refusal('conflict', `You have ${MAX_PER_USER} saved prompts. Delete one first.`);
  const blank = await db.one<{ id: number }>`
    insert into saved_prompts (user_id, name, description, prompt_text) values (${actor.id}, '', '', '') returning id`;
  return editPrompt(context, blank.id, fields);
}

/** Fields that are not given stay unchanged. */
export async function editPrompt(
  { db, actor, redact }: Context,
  promptId: number,
  { name, description, promptText }: Partial<PromptFields>,
): Promise<SavedPrompt> {
  await db.run`
    update saved_prompts set name = coalesce(${name && (await redact(name))}, name),
      description = coalesce(${description && (await redact(description))}, description),
      prompt_text = coalesce(${promptText && (await redact(promptText))}, prompt_text)
    where id = ${promptId} and user_id = ${actor.id}`;
  return getPrompt(db, actor, promptId);
}

export async function deletePrompt(db: Db, actor: Actor, promptId: number): Promise<void> {
  await getPrompt(db, actor, promptId);
  await db.run`delete from saved_prompts where id = ${promptId}`;
}
