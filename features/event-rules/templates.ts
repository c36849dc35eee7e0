import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { raiseEvent } from '../../core/estate/events';
import { byObject, findObject } from '../../core/estate/objects';
import { severity } from '../../core/estate/severity';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { assignments, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { expand, macrosIn, textWithMacros } from './macros';
import { lockPolicy } from './progress';

const MAX_TEMPLATES = 1000;
const MAX_DETAILS = 50;

export const eventName = z
  .string()
  .trim()
  .regex(
    /^[A-Za-z][\w.-]{0,63}$/,
    'Use a letter, then up to 63 letters, digits, dots, dashes and underscores',
  )
  .toUpperCase();

export const templateFields = z.object({
  name: eventName,
  severity,
  message: textWithMacros(2000, ['event', 'object', 'objectId']).describe(
    'May hold {{object}} and {{details.NAME}}',
  ),
  description: z.string().trim().max(500).optional(),
});

export const templateChanges = templateFields.partial().required({ name: true });

export const eventTemplate = z.object({
  id,
  name: z.string(),
  description: z.string(),
  severity: severity.nullable(),
  message: z.string().nullable().describe("Null for Nocturne's own events"),
});
type EventTemplate = z.output<typeof eventTemplate>;

export async function listTemplates(db: Db, page: PageRequest): Promise<Page<EventTemplate>> {
  return toPage(
    await db.all<EventTemplate>`select * from event_templates where true ${oldestFirst(sql`id`, page)}`,
    page,
  );
}

export async function getTemplate(db: Db, name: string): Promise<EventTemplate> {
  const template = await db.first<EventTemplate>`select * from event_templates where name = ${name}`;
  return requireFound(template, `The event template ${name}`);
}

async function customTemplate(db: Db, name: string): Promise<z.output<typeof templateFields>> {
  const { severity, message } = await getTemplate(db, name);
  if (severity === null || message === null)
    throw new Refusal(
      'invalid',
      `name: ${name} is one of Nocturne's own events, which only Nocturne can raise or define`,
    );
  return { name, severity, message };
}

export async function createTemplate(
  { db, redact }: Context,
  { name, severity, message, description = '' }: z.output<typeof templateFields>,
): Promise<EventTemplate> {
  if (name.startsWith('SYS_')) throw new Refusal('invalid', "name: SYS_ is kept for Nocturne's own events");
  const [count = 0] = await db.column<number>`select count(*) from event_templates`;
  if (count >= MAX_TEMPLATES)
    throw new Refusal('too-large', `There can be ${MAX_TEMPLATES} event templates at most`);
  const template = await db.first<EventTemplate>`
    insert into event_templates (name, severity, message, description)
    values (${name}, ${severity}, ${await redact(message)}, ${await redact(description)})
    on conflict do nothing returning *`;
  if (!template) throw new Refusal('conflict', `name: there is already an event template named ${name}`);
  return template;
}

export async function modifyTemplate(
  { db, redact }: Context,
  { name, severity, message, description }: z.output<typeof templateChanges>,
): Promise<EventTemplate> {
  await customTemplate(db, name);
  const changes = {
    name,
    severity,
    message: message && (await redact(message)),
    description: description && (await redact(description)),
  };
  return db.one<EventTemplate>`update event_templates set ${assignments(changes)} where name = ${name} returning *`;
}

export async function deleteTemplate(tx: Db, name: string): Promise<void> {
  await lockPolicy(tx);
  await customTemplate(tx, name);
  const [rule] = await tx.column<string>`select name from event_rules where ${name} = any(events)`;
  if (rule) throw new Refusal('conflict', `The rule "${rule}" names ${name}. Change that first`);
  await tx.run`delete from event_templates where name = ${name}`;
}

/** A rule that waits for a misspelt event would never fire, and nobody would know. */
export async function requireKnownEvents(db: Db, names: string[]): Promise<void> {
  const untemplated =
    await db.column<string>`select unnest(${names}::text[]) except select name from event_templates`;
  for (const name of untemplated) {
    if (!(await db.first`select from events where name = ${name} limit 1`))
      throw new Refusal('invalid', `events: there is no event named ${name}. Create its template first`);
  }
}

export const customEvent = byObject.extend({
  name: eventName.describe('Of a template'),
  details: z
    .record(z.string().max(64), z.string().max(2000))
    .refine((details) => Object.keys(details).length <= MAX_DETAILS, `Give at most ${MAX_DETAILS} details`)
    .default({}),
});

/** The details must already be redacted. */
export async function raiseCustomEvent(
  { db, actor }: Context,
  input: Omit<z.output<typeof customEvent>, 'details'>,
  details: Record<string, unknown>,
): Promise<{ id: number }> {
  const { name, severity, message } = await customTemplate(db, input.name);
  const { id: objectId, name: object } = await findObject(db, actor, input.object, 'control');
  const missing = macrosIn(message).find(
    (macro) => macro.startsWith('details.') && !Object.hasOwn(details, macro.slice('details.'.length)),
  );
  if (missing) throw new Refusal('invalid', `${missing}: the message of ${name} needs this detail`);

  const text = expand(message, { name, objectId, object, details });
  return { id: await raiseEvent(db, { name, severity, objectId, message: text, details }) };
}
