import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { findObject, objectRef } from '../../core/estate/objects';
import { severity } from '../../core/estate/severity';
import type { Db } from '../../core/store/db';
import { assignments, json, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { analysisOptions } from '../incidents';
import { textWithMacros } from './macros';
import { followPolicy, lockPolicy } from './progress';
import { eventName, requireKnownEvents } from './templates';

const MAX_RULES = 500;

const key = textWithMacros(255).describe('Equal keys are one alarm, as in "fan:{{objectId}}"');

const alarmAction = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('raise'),
    key: key.default('{{event}}:{{objectId}}'),
    message: textWithMacros(2000).default('{{message}}'),
    severity: severity.optional().describe("Defaults to the event's severity"),
  }),
  z.object({ action: z.literal('clear'), key }),
]);

const incidentAction = analysisOptions.extend({
  title: textWithMacros(255).default('{{message}}'),
  analyze: z.boolean().default(false),
  autoAssign: z.boolean().default(false),
});

const shared = {
  name: z.string().trim().min(1).max(255),
  enabled: z.boolean(),
  events: z.array(eventName).max(100).describe('Any of these. Empty for all'),
  minSeverity: severity.nullable(),
  tag: z.string().trim().min(1).max(255).nullable().describe('On its object or one above'),
  text: z.string().trim().min(1).max(255).nullable().describe('Part of its message'),
  alarm: alarmAction.nullable(),
  incident: incidentAction.nullable(),
  actionIds: z.array(id).max(10).describe('Server actions'),
  maxPerHour: z
    .int()
    .min(1)
    .max(1000)
    .describe('Hourly limit of events that run its server actions. Default 60'),
  stop: z.boolean().describe('Skip later rules for events that match'),
};

export const position = z.int().min(1).max(MAX_RULES).describe('1 is the first');

export const ruleChanges = z
  .object({ ...shared, scope: objectRef.nullable().describe('An object and all below it') })
  .partial();
type RuleChanges = z.output<typeof ruleChanges>;

export const newRule = ruleChanges.required({ name: true }).extend({ position: position.optional() });

export const eventRule = z.object({
  id,
  position,
  ...shared,
  scopeId: id.nullable(),
  scope: z.string().nullable().describe('Null with a scopeId when that object has been deleted'),
});
export type EventProcessingRule = z.output<typeof eventRule>;

function selectRules(db: Db, condition: Sql): Promise<EventProcessingRule[]> {
  return db.all<EventProcessingRule>`
    select *, (select name from objects where id = scope_id) as scope from event_rules
    where ${condition} order by position`;
}

export function loadPolicy(db: Db): Promise<EventProcessingRule[]> {
  return selectRules(db, sql`true`);
}

export async function getRule(db: Db, ruleId: number): Promise<EventProcessingRule> {
  return requireFound((await selectRules(db, sql`id = ${ruleId}`))[0], `Rule ${ruleId}`);
}

/** The rule is added at the end, unless a position is given. */
export async function createRule(
  context: Context,
  { position: wanted, ...fields }: z.output<typeof newRule>,
): Promise<EventProcessingRule> {
  const { db } = context;
  await lockPolicy(db);
  const [count = 0] = await db.column<number>`select count(*) from event_rules`;
  if (count >= MAX_RULES) throw new Refusal('too-large', `The policy holds ${MAX_RULES} rules at most`);
  const created = await db.one<{ id: number }>`
    insert into event_rules (position, name) values (${count + 1}, '') returning id`;
  await modifyRule(context, created.id, fields);
  return moveRule(db, created.id, wanted ?? count + 1);
}

export async function modifyRule(
  context: Context,
  ruleId: number,
  changes: RuleChanges,
): Promise<EventProcessingRule> {
  const { db, actor, redact } = context;
  const { scope, alarm, incident, ...fields } = changes;
  await lockPolicy(db);
  const old = await getRule(db, ruleId);
  await requireKnownEvents(
    db,
    (fields.events ?? []).filter((name) => !old.events.includes(name)),
  );
  const [unknown] = await db.column<number>`
    select unnest(${fields.actionIds ?? []}::integer[]) except select id from server_actions`;
  if (unknown) throw new Refusal('invalid', `actionIds: there is no server action ${unknown}`);

  const columns = {
    ...fields,
    name: await redact(fields.name ?? old.name),
    actionIds: fields.actionIds && [...new Set(fields.actionIds)],
    scopeId: scope && (await findObject(db, actor, scope)).id,
    alarm:
      alarm && json(alarm.action === 'raise' ? { ...alarm, message: await redact(alarm.message) } : alarm),
    incident:
      incident &&
      json({ ...incident, title: await redact(incident.title), prompt: await redact(incident.prompt) }),
  };
  await db.run`update event_rules set ${assignments(columns)} where id = ${ruleId}`;
  await followPolicy(db);
  return getRule(db, ruleId);
}

async function renumber(tx: Db, ruleIds: number[]): Promise<void> {
  await tx.run`
    update event_rules set position = place from unnest(${ruleIds}::integer[]) with ordinality as listed(id, place)
    where event_rules.id = listed.id and position <> place`;
}

function idsExcept(tx: Db, ruleId: number): Promise<number[]> {
  return tx.column<number>`select id from event_rules where id <> ${ruleId} order by position`;
}

/** A position past the end moves the rule to the end. */
export async function moveRule(tx: Db, ruleId: number, to: number): Promise<EventProcessingRule> {
  await lockPolicy(tx);
  await getRule(tx, ruleId);
  await renumber(tx, (await idsExcept(tx, ruleId)).toSpliced(to - 1, 0, ruleId));
  return getRule(tx, ruleId);
}

export async function deleteRule(tx: Db, ruleId: number): Promise<void> {
  await lockPolicy(tx);
  await getRule(tx, ruleId);
  await tx.run`delete from event_rules where id = ${ruleId}`;
  await renumber(tx, await idsExcept(tx, ruleId));
  await followPolicy(tx);
}
