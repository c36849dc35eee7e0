import { z } from 'zod';
import { type Actor, hasRight, type RightsLimit } from '../../core/access/actor';
import { loadActor, requireRightsOf } from '../../core/access/load-actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { findObject } from '../../core/estate/objects';
import { severity } from '../../core/estate/severity';
import { refuseDuplicate } from '../../core/store/conflicts';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { assignments, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';

const refuseTakenName = refuseDuplicate('name: its owner already has an agent of that name');

const MAX_AGENTS_PER_USER = 200;

const words = z.string().trim().min(1).max(255);
const seconds = z.int().min(1).max(86_400);

export const agentFields = z.object({
  name: words,
  description: z.string().trim().max(2000),
  type: z.enum(['triage', 'protocol', 'custom']),
  protocol: words.nullable().describe('What a protocol agent specialises in, such as bgp'),
  prompt: z.string().trim().min(1).max(32_000).describe('Added to the system prompt'),
  shared: z.boolean().describe('Everyone may see it and run it, each with their own rights'),
  enabled: z.boolean(),
  provider: words.nullable().describe('Null uses the provider of the model slot'),
  model: words.nullable(),
  temperature: z
    .number()
    .min(0)
    .max(2)
    .nullable()
    .describe('Null uses the default. The same is true of each limit'),
  maxOutputTokens: z.int().min(1).max(1_000_000).nullable().describe('The most tokens in one response'),
  maxIterations: z.int().min(1).max(10_000).nullable(),
  maxRunTokens: z
    .int()
    .min(1)
    .max(1_000_000_000)
    .nullable()
    .describe('The most input and output tokens in one run'),
  maxCallSeconds: seconds.nullable().describe('The time limit for one function call'),
  maxRunSeconds: seconds.nullable().describe('The time that one run may spend in model and function calls'),
  autoTriage: z.boolean().describe("Investigate matching alarms, with its owner's rights"),
  triageSeverity: severity.describe('The lowest severity that matches; major by default'),
  triageScopeId: id.nullable().describe('Only alarms at or below this object'),
  triageSource: words.nullable().describe('Only alarms from this source, such as alertmanager'),
  triageText: words.nullable().describe('Only alarms whose message contains this text'),
  triageHoldSeconds: z
    .int()
    .min(1)
    .max(3600)
    .describe('Seconds to wait for more alarms or a recovery before investigating; 30 by default'),
  triageRunsPerHour: z.int().min(1).max(600).describe('The most investigations in one hour; 6 by default'),
});
type AgentFields = z.output<typeof agentFields>;

export const newAgent = agentFields.partial().required({ name: true, prompt: true });

export interface Agent extends AgentFields {
  id: number;
  ownerId: number;
  narrowedTo: RightsLimit;
  tokenId: number | null;
  triageSince: Date;
  triageStarts: Date[];
  triageCappedUntil: Date | null;
}

const FREE_TEXT = ['name', 'description', 'protocol', 'prompt', 'triageText'] as const;

/** Changing one of these fields resets `triage_since`, so that old alarms are not picked up. */
const TRIAGE_FILTER_FIELDS = [
  'enabled',
  'autoTriage',
  'triageSeverity',
  'triageScopeId',
  'triageSource',
  'triageText',
] as const;

export function agentVisibleTo(actor: Actor): Sql {
  return sql`deleted_at is null and (${hasRight(actor, 'administer')} or shared or agents.owner_id = ${actor.id})`;
}

export async function loadAgent(db: Db, agentId: number): Promise<Agent> {
  return requireFound(await db.first<Agent>`select * from agents where id = ${agentId}`, `Agent ${agentId}`);
}

/** Throws unless the actor may run the agent now. */
export async function usableAgent(db: Db, actor: Actor, agentId: number): Promise<Agent> {
  const row = await db.first<Agent>`select * from agents where id = ${agentId} and ${agentVisibleTo(actor)}`;
  const agent = requireFound(row, `Agent ${agentId}`);
  if (!agent.enabled) throw new Refusal('conflict', `The agent ${agent.name} is disabled`);
  return agent;
}

export async function mayRunAgent(
  db: Db,
  { ownerId, narrowedTo }: Pick<Agent, 'ownerId' | 'narrowedTo'>,
  agentId: number,
): Promise<boolean> {
  const actor = await loadActor(db, ownerId, narrowedTo);
  const agent =
    actor &&
    (await db.first`select from agents where id = ${agentId} and enabled and ${agentVisibleTo(actor)}`);
  return agent !== undefined;
}

async function lockOwnAgent(tx: Db, actor: Actor, agentId: number): Promise<Agent> {
  const row = await tx.first<Agent>`
    select * from agents where id = ${agentId} and ${agentVisibleTo(actor)} for no key update`;
  const agent = requireFound(row, `Agent ${agentId}`);
  if (agent.ownerId === actor.id || hasRight(actor, 'administer')) return agent;
  throw new Refusal('forbidden', 'Only its owner or an admin can change an agent');
}

export async function lockAgentToControl(tx: Db, actor: Actor, agentId: number): Promise<Agent> {
  const agent = await lockOwnAgent(tx, actor, agentId);
  await requireRightsOf(tx, actor, agent, `The agent ${agent.name}`);
  return agent;
}

export async function updateAgent(
  tx: Db,
  agentId: number,
  changes: Partial<Omit<Agent, 'id'>>,
): Promise<void> {
  await tx.run`update agents set ${assignments(changes)} where id = ${agentId}`;
}

export async function createAgent(context: Context, fields: z.output<typeof newAgent>): Promise<number> {
  const { db, actor } = context;
  const [owned = 0] = await db.column<number>`
    select count(*) from agents where owner_id = ${actor.id} and deleted_at is null`;
  if (owned >= MAX_AGENTS_PER_USER)
    throw new Refusal('conflict', `A user can have ${MAX_AGENTS_PER_USER} agents at most`);

  const agent = await db.one<{ id: number }>`
    insert into agents (owner_id, narrowed_to, token_id, name, prompt)
    values (${actor.id}, ${actor.narrowedTo}, ${actor.tokenId}, ${fields.name}, '')
    returning id`.catch(refuseTakenName);
  await editAgent(context, agent.id, fields);
  return agent.id;
}

/** A run in progress keeps the settings that it started with. */
export async function editAgent(
  context: Context,
  agentId: number,
  fields: Partial<AgentFields>,
): Promise<void> {
  const { db, actor, redact } = context;
  const old = await lockAgentToControl(db, actor, agentId);
  const changes: Partial<Agent> = {
    ...fields,
    protocol: (fields.type ?? old.type) === 'protocol' ? fields.protocol : (fields.protocol ?? null),
  };
  for (const field of FREE_TEXT) {
    const text = changes[field];
    if (text) changes[field] = await redact(text);
  }
  await checkChanges(context, old, changes);

  await updateAgent(db, agentId, { ...changes, enabled: changes.enabled ?? old.enabled }).catch(
    refuseTakenName,
  );
  if (TRIAGE_FILTER_FIELDS.some((field) => changes[field] !== undefined && changes[field] !== old[field]))
    await db.run`update agents set triage_since = now() where id = ${agentId}`;
  if (old.autoTriage) await wake(db, 'triage', agentId);
}

async function checkChanges(
  { db, actor, models }: Context,
  old: Agent,
  changes: Partial<Agent>,
): Promise<void> {
  const { type = old.type, protocol = old.protocol, provider, triageScopeId } = changes;
  if (type === 'protocol' && !protocol)
    throw new Refusal('invalid', 'protocol: a protocol agent needs a protocol, such as bgp');
  if (type !== 'protocol' && protocol)
    throw new Refusal('invalid', 'protocol: only an agent of the type protocol can have a protocol');

  const providers = models.providers().map(({ name }) => name);
  if (provider && !providers.some((name) => name.toLowerCase() === provider.toLowerCase()))
    throw new Refusal('invalid', `provider: choose one of ${providers.join(', ')}`);
  if (triageScopeId && triageScopeId !== old.triageScopeId) await findObject(db, actor, triageScopeId);
}

/** The agent's runs stay in the history. A task that uses the agent is paused when it is next due. */
export async function deleteAgent(tx: Db, actor: Actor, agentId: number): Promise<void> {
  await lockOwnAgent(tx, actor, agentId);
  await tx.run`update agents set deleted_at = now(), enabled = false, prompt = '' where id = ${agentId}`;
  await tx.run`delete from triage_alarms where agent_id = ${agentId}`;
}
