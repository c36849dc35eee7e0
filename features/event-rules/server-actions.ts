import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { assignments, json, type Sql, sql } from '../../core/store/sql';
import { usableAgent } from '../../engine/agents/agents';
import type { Context } from '../../engine/gate/operation';
import { findScript, scriptName } from '../scripts';
import { textWithMacros } from './macros';
import { lockPolicy } from './progress';

const MAX_ACTIONS = 500;

const action = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('notify'),
    title: textWithMacros(255).default('{{event}} on {{object}}'),
    body: textWithMacros(4000).default('{{message}}'),
    recipientIds: z.array(id).max(100).default([]).describe('Users and groups. Admins when empty'),
  }),
  z.object({ type: z.literal('script'), script: scriptName.describe('It finds the event in `input.event`') }),
  z.object({
    type: z.literal('agent'),
    agentId: id,
    prompt: z
      .string()
      .trim()
      .min(1)
      .max(4000)
      .default('Look into this event.')
      .describe('The event is added after it'),
  }),
]);
type Action = z.output<typeof action>;

export const actionFields = z.object({
  name: z.string().trim().min(1).max(100),
  description: z.string().trim().max(500).optional(),
  enabled: z.boolean().optional(),
  action,
});

export const serverAction = z.object({
  id,
  name: z.string(),
  description: z.string(),
  enabled: z.boolean(),
  action,
  ownerId: id,
  owner: z.string().describe('Scripts and agents run as this user'),
});
export type ServerAction = z.output<typeof serverAction>;

export function selectActions(db: Db, condition: Sql): Promise<ServerAction[]> {
  return db.all<ServerAction>`
    select id, name, description, enabled, action, owner_id, (select name from principals where id = owner_id) as owner
    from server_actions where ${condition}`;
}

export async function listActions(db: Db, page: PageRequest): Promise<Page<ServerAction>> {
  return toPage(await selectActions(db, sql`true ${oldestFirst(sql`id`, page)}`), page);
}

export async function getAction(db: Db, actionId: number): Promise<ServerAction> {
  return requireFound((await selectActions(db, sql`id = ${actionId}`))[0], `Server action ${actionId}`);
}

/** Refuses an action that could not run. Otherwise returns the action in the form that is stored. */
async function checked({ db, actor, redact }: Context, given: Action): Promise<Action> {
  switch (given.type) {
    case 'script':
      return { ...given, script: (await findScript(db, given.script)).name };
    case 'agent':
      await usableAgent(db, actor, given.agentId);
      return { ...given, prompt: await redact(given.prompt) };
    case 'notify': {
      const [unknown] = await db.column<number>`
        select unnest(${given.recipientIds}::integer[]) except select id from principals`;
      if (unknown) throw new Refusal('invalid', `action.recipientIds: there is no user or group ${unknown}`);
      return { ...given, title: await redact(given.title), body: await redact(given.body) };
    }
  }
}

async function requireFreeName(tx: Db, name: string, ownId?: number): Promise<void> {
  if (
    await tx.first`select from server_actions where lower(name) = lower(${name}) and id is distinct from ${ownId}`
  )
    throw new Refusal('conflict', `name: there is already a server action named ${name}`);
}

export async function createAction(
  context: Context,
  fields: z.output<typeof actionFields>,
): Promise<ServerAction> {
  const { db, actor } = context;
  await lockPolicy(db);
  await requireFreeName(db, fields.name);
  const [count = 0] = await db.column<number>`select count(*) from server_actions`;
  if (count >= MAX_ACTIONS)
    throw new Refusal('too-large', `There can be ${MAX_ACTIONS} server actions at most`);
  const created = await db.one<{ id: number }>`
    insert into server_actions (name, action, owner_id, token_id)
    values (${fields.name}, '{}', ${actor.id}, ${actor.tokenId}) returning id`;
  return modifyAction(context, created.id, fields);
}

/** The user who changes the action becomes its owner, so that nobody can make it run something as another user. */
export async function modifyAction(
  context: Context,
  actionId: number,
  fields: Partial<z.output<typeof actionFields>>,
): Promise<ServerAction> {
  const { db, actor, redact } = context;
  await lockPolicy(db);
  const name = await redact(fields.name ?? (await getAction(db, actionId)).name);
  await requireFreeName(db, name, actionId);
  const changes = {
    name,
    enabled: fields.enabled,
    description: fields.description && (await redact(fields.description)),
    ...(fields.action && { action: json(await checked(context, fields.action)), ownerId: actor.id }),
  };
  await db.run`update server_actions set ${assignments(changes)} where id = ${actionId}`;
  return getAction(db, actionId);
}

export async function deleteAction(tx: Db, actionId: number): Promise<void> {
  await lockPolicy(tx);
  const { name } = await getAction(tx, actionId);
  const [rule] = await tx.column<string>`select name from event_rules where ${actionId} = any(action_ids)`;
  if (rule) throw new Refusal('conflict', `The rule "${rule}" uses ${name}. Change that first`);
  await tx.run`delete from server_actions where id = ${actionId}`;
}
