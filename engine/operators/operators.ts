import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { allObjectsAllow, objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { nodesMentionedIn } from '../../core/estate/mentions';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { defineSetting } from '../../core/store/settings';
import { assignments, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';
import { cancelRun } from '../loop/ending';
import { SLOTS } from '../providers/types';
import { cancelRunsOf } from '../runs/stop';
import { accountFor, requireSameVisibility } from './accounts';

export const killSwitch = defineSetting({
  name: 'AIOperator.Enabled',
  description: 'The kill switch: false stops every operator at once, even in the middle of an iteration',
  schema: z.boolean(),
  default: true,
  onChange: async (tx) => wake(tx, 'operator', ...(await tx.column<number>`select id from operators`)),
});

const interval = z
  .int()
  .min(1)
  .max(7 * 86_400);

export const operatorFields = z.object({
  name: z.string().trim().min(1).max(255),
  description: z.string().max(2000),
  enabled: z.boolean(),
  scopeFilter: z
    .string()
    .max(4000)
    .describe('What to pay attention to, in words. This does not limit what the operator can access'),
  containerId: id
    .nullable()
    .describe('It sees and wakes for this container and all below it only. This cannot be changed later'),
  modelSlot: z.enum(SLOTS),
  minInterval: interval.describe('The shortest time between iterations, in seconds; 300 by default'),
  maxInterval: interval.describe('The longest time between iterations, in seconds; 3600 by default'),
  dailyTokenBudget: z.int().min(0).describe('Input plus output tokens in a UTC day; 0 is unlimited'),
  personaPrompt: z.string().max(32_000),
  observationRetentionDays: z.int().min(0).max(36_500).describe("0 uses the server's default"),
  observationMaxRecords: z.int().min(0).max(1_000_000).describe("0 uses the server's default"),
});
type OperatorFields = z.output<typeof operatorFields>;

export interface Operator extends OperatorFields {
  id: number;
  ownerId: number;
  /** The account that it runs as. */
  accountId: number;
  guardedBy: number[];
  currentFocus: string | null;
  watchList: string[];
  memento: unknown;
  /** The read scope: the roots of the subtrees that the operator's notes may quote. */
  sight: number[];
  onlyIfChanged: boolean;
  iteration: number;
  cursor: string | null;
  lastExplanation: string | null;
  consecutiveFailures: number;
  inOutage: boolean;
  disabledByFailure: boolean;
  currentRunId: number | null;
  asleepSince: Date | null;
  chosenDelay: number | null;
  lastEndedAt: Date | null;
  lastFullLookAt: Date | null;
  alerted: boolean;
  /** Why it starts its next iteration at once. */
  wokenBy: 'decision' | 'user' | null;
  dueAt: Date;
}

export const FULL_LOOK_EVERY_SECONDS = 6 * 3600;

/** Wake only operators that skip quiet iterations for a full review. The others call the model anyway. */
const FULL_LOOK_DUE = sql`case when only_if_changed and watch_list = '{}'
  then last_full_look_at + make_interval(secs => ${FULL_LOOK_EVERY_SECONDS}) end`;

/** Computed on each read, so that changed intervals apply to a sleep that has already begun. */
const NEXT_DUE = sql`case when woken_by is not null then now() when asleep_since is null then modified_at else greatest(
  asleep_since + make_interval(secs => min_interval),
  least(asleep_since + make_interval(secs => least(coalesce(chosen_delay, 0), max_interval)), ${FULL_LOOK_DUE})) end`;

export const TOKENS_TODAY = sql`(
  select coalesce(sum(input_tokens + output_tokens), 0)::bigint from runs
  where kind = 'operator' and subject_id = operators.id and runs.created_at >= date_trunc('day', now(), 'UTC'))`;

export const OUT_OF_TOKENS = sql`(daily_token_budget > 0 and ${TOKENS_TODAY} >= daily_token_budget)`;

/** `NEXT_DUE`, unless the day's budget is spent or an alarm has come. */
export const NEXT_WAKE_UP = sql`case when ${OUT_OF_TOKENS}
  then date_trunc('day', now(), 'UTC') + interval '24 hours'
  when alerted then least(last_ended_at + make_interval(secs => min_interval), ${NEXT_DUE})
  else ${NEXT_DUE} end`;

export const SWITCHED_ON = sql`(enabled and not exists (
  select from settings where settings.name = ${killSwitch.name} and value = 'false'))`;

export function lockOperator(tx: Db, operatorId: number): Promise<Operator | undefined> {
  return tx.first<Operator>`select *, ${NEXT_DUE} as due_at from operators where id = ${operatorId} for no key update`;
}

/**
 * A condition on `operators`: the actor can read its container and every node that it names, except deleted nodes.
 */
export function operatorVisibleTo(actor: Actor): Sql {
  return allObjectsAllow(
    actor,
    sql`array(select named.id from objects named where named.id = any(operators.guarded_by))`,
  );
}

export async function lockVisibleOperator({ db, actor }: Context, operatorId: number): Promise<Operator> {
  const visible =
    await db.first`select from operators where id = ${operatorId} and ${operatorVisibleTo(actor)}`;
  return requireFound(visible ? await lockOperator(db, operatorId) : undefined, `Operator ${operatorId}`);
}

const TEXT_FIELDS = ['name', 'description', 'scopeFilter', 'personaPrompt'] as const;

/** Counts only nodes that the author can see, or guessing names would reveal which nodes exist. */
async function nodesNamedBy({ db, actor }: Context, fields: OperatorFields): Promise<number[]> {
  const named = await nodesMentionedIn(db, TEXT_FIELDS.map((field) => fields[field]).join('\n'));
  if (fields.containerId) named.push(fields.containerId);
  return db.column<number>`
    select node from unnest(${named}::integer[]) as node where ${objectAllows(actor, sql`node`)}`;
}

export async function updateOperator(
  tx: Db,
  operatorId: number,
  changes: Partial<Omit<Operator, 'id' | 'dueAt'> & { modifiedAt: Date }>,
): Promise<void> {
  await tx.run`update operators set ${assignments(changes)} where id = ${operatorId}`;
}

export async function createOperator(context: Context, fields: Partial<OperatorFields>): Promise<number> {
  const { containerId = null } = fields;
  const { id, minInterval, maxInterval } = await context.db.one<Omit<Operator, 'dueAt'>>`
    insert into operators (owner_id, token_id, name, container_id, account_id)
    values (${context.actor.id}, ${context.actor.tokenId}, '', ${containerId}, ${await accountFor(context, containerId)})
    returning *`;
  // If only one bound is given, the other's default is adjusted to fit it.
  await editOperator(context, id, {
    minInterval: Math.min(minInterval, fields.maxInterval ?? minInterval),
    maxInterval: Math.max(maxInterval, fields.minInterval ?? maxInterval),
    ...fields,
  });
  return id;
}

export async function editOperator(
  context: Context,
  operatorId: number,
  fields: Partial<OperatorFields>,
): Promise<void> {
  const { db, redact } = context;
  const operator = await lockVisibleOperator(context, operatorId);
  if (TEXT_FIELDS.some((field) => (fields[field] ?? operator[field]) !== operator[field]))
    await requireSameVisibility(context, operator.accountId);
  if (fields.containerId !== undefined && fields.containerId !== operator.containerId) {
    throw new Refusal(
      'invalid',
      "containerId: An operator's container cannot be changed, because its notes describe what it has seen. Create another operator.",
    );
  }
  const edited = { ...operator, ...fields };
  const { minInterval, maxInterval } = edited;
  if (minInterval > maxInterval) {
    throw new Refusal(
      'invalid',
      'minInterval: The shortest interval cannot be longer than the longest interval',
    );
  }
  const changes = { ...fields, guardedBy: await nodesNamedBy(context, edited), modifiedAt: new Date() };
  for (const field of TEXT_FIELDS) {
    changes[field] &&= await redact(changes[field]);
  }
  const fresh = fields.enabled &&
    !operator.enabled && { asleepSince: null, consecutiveFailures: 0, inOutage: false, onlyIfChanged: false };
  // New instructions force a full review, because things that the operator ignored may matter now.
  const rethink = (fields.scopeFilter ?? fields.personaPrompt) !== undefined && { lastFullLookAt: null };
  // Once a person has enabled or disabled the operator, its earlier failure no longer blocks the heartbeat.
  const decided = fields.enabled !== undefined && { disabledByFailure: false };
  await updateOperator(db, operatorId, { ...changes, ...fresh, ...rethink, ...decided });
  await wake(db, 'operator', operatorId);
}

/** Also stops the current iteration, which would otherwise store the old memento again. */
export async function resetOperator(context: Context, operatorId: number): Promise<void> {
  const { db, actor } = context;
  const { currentRunId } = await lockVisibleOperator(context, operatorId);
  if (currentRunId) {
    const explanation = `The operator was reset by ${actor.name}.`;
    await cancelRun(db, currentRunId, explanation);
    await db.run`
      update executions set status = 'skipped', reason = 'stopped', explanation = ${explanation}, ended_at = now()
      where run_id = ${currentRunId}`;
  }
  await updateOperator(db, operatorId, {
    memento: null,
    currentFocus: null,
    watchList: [],
    iteration: 0,
    onlyIfChanged: false,
    lastFullLookAt: null,
    currentRunId: null,
  });
  await wake(db, 'operator', operatorId);
}

/** Also deletes the operator's observations and execution log. Its runs and audit rows stay. */
export async function deleteOperator(context: Context, operatorId: number): Promise<void> {
  const { db, actor } = context;
  await lockVisibleOperator(context, operatorId);
  await cancelRunsOf(db, 'operator', operatorId, `The operator was deleted by ${actor.name}.`);
  await db.run`delete from operators where id = ${operatorId}`;
  await wake(db, 'operator', operatorId);
}
