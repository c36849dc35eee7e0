import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { scriptSource, syntaxErrorIn } from './evaluate';

export const scriptName = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, 'Up to 64 letters, digits, dots, dashes and underscores');

export const scriptInput = z.object({
  name: scriptName,
  description: z.string().trim().max(500).optional().describe('What it does, and what it expects in `input`'),
  source: scriptSource,
  replace: z.boolean().default(true).describe('When false, a name that is taken is refused'),
});

export const scriptSummary = z.object({
  id,
  name: z.string(),
  description: z.string(),
  savedBy: z.string(),
  savedAt: timestamp,
});
export const libraryScript = scriptSummary.extend({ source: z.string() });
export type LibraryScript = z.output<typeof libraryScript>;

export const scriptFilter = pageRequest.extend({
  search: z.string().max(255).optional().describe('In name or description'),
});

const SUMMARY = sql`scripts.id, scripts.name, description, principals.name as saved_by, saved_at`;
const SCRIPTS = sql`scripts join principals on principals.id = saved_by`;

export function scriptNamed(db: Db, name: string): Promise<LibraryScript | undefined> {
  return db.first<LibraryScript>`select ${SUMMARY}, source from ${SCRIPTS} where lower(scripts.name) = lower(${name})`;
}

/** Refuses when there is none. Letter case does not matter. */
export async function findScript(db: Db, name: string): Promise<LibraryScript> {
  return requireFound(await scriptNamed(db, name), `The script ${name}`);
}

export async function listScripts(
  db: Db,
  filter: z.output<typeof scriptFilter>,
): Promise<Page<z.output<typeof scriptSummary>>> {
  const rows = await db.all<z.output<typeof scriptSummary>>`
    select ${SUMMARY} from ${SCRIPTS}
    where strpos(lower(scripts.name || ' ' || description), lower(${filter.search ?? ''})) > 0
    ${oldestFirst(sql`scripts.id`, filter)}`;
  return toPage(rows, filter);
}

/** Redacting code would change what it does, so code that holds a secret is refused instead. */
export async function requireNoSecret(
  { redact }: Pick<Context, 'redact'>,
  field: string,
  text: string,
): Promise<void> {
  const redacted = (await redact(text)).split('\n');
  const index = text.split('\n').findIndex((line, at) => line !== redacted[at]);
  if (index >= 0)
    throw new Refusal(
      'invalid',
      `${field}: Line ${index + 1} seems to hold a secret, which would be stored and shown in the clear`,
    );
}

/** The left side of `const token = words[0]` or `community: input.community`, which the redactor takes for a setting. */
const NAME_OF_A_COMPUTED_VALUE = /\b(?:const|let|var) \w+ = (?=[a-z_$])|\b\w+ ?[:=] ?(?=input\.)/gi;

export async function requireValidScript(context: Pick<Context, 'redact'>, source: string): Promise<void> {
  const error = await syntaxErrorIn(source);
  if (error) throw new Refusal('invalid', `source: ${error}`);
  await requireNoSecret(context, 'source', source.replace(NAME_OF_A_COMPUTED_VALUE, ''));
}

/** Replaces a script of the same name. Runs that are under way keep the source that they began with. */
export async function saveScript(
  { db, actor, redact }: Context,
  { name, description, source, replace }: z.output<typeof scriptInput>,
): Promise<{ id: number }> {
  const redactedDescription = description && (await redact(description));
  const saved = await db.first<{ id: number }>`
    insert into scripts (name, description, source, saved_by) values (${name}, ${redactedDescription ?? ''}, ${source}, ${actor.id})
    on conflict (lower(name)) do update set description = coalesce(${redactedDescription}, scripts.description),
      source = excluded.source, saved_by = excluded.saved_by, saved_at = now()
    where ${replace} returning id`;
  if (!saved) throw new Refusal('conflict', `name: There is already a script named ${name}`);
  return saved;
}

export async function deleteScript(db: Db, name: string): Promise<void> {
  const script = await findScript(db, name);
  const [taskId] = await db.column<number>`
    select id from tasks where outcome is null and script->>'name' = ${script.name} limit 1`;
  if (taskId)
    throw new Refusal(
      'conflict',
      `Task ${taskId} is still to run ${script.name}. Delete or change that first`,
    );
  await db.run`delete from scripts where id = ${script.id}`;
}
