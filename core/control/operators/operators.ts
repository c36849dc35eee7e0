import { z } from 'zod';
import { cancelRun } from '../../agent/ending';
import { found, Refusal } from '../../common/errors';
import type { Context } from '../../gate/operation';
import { SLOTS } from '../../llm/types';
import type { Db } from '../../store/db';
import { wake } from '../../store/outbox';
import { defineSetting } from '../../store/settings';
import { assignments, sql } from '../../store/sql';

export const killSwitch = defineSetting({
  name: 'AIOperator.Enabled',
  description: 'The kill switch: false stops every operator at once, also in mid-iteration',
  schema: z.boolean(),
  default: true,
  onChange: async (tx) =>
    wake(tx, 'operator', ...(await tx.column<number>`select id from operators where enabled`)),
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
    .describe('What to pay attention to, in words. It is no security boundary'),
  modelSlot: z.enum(SLOTS),
  minInterval: interval.describe('Seconds; 300 by default'),
  maxInterval: interval.describe('Seconds; 3600 by default'),
  dailyTokenBudget: z.int().min(0).describe('Input plus output tokens in a UTC day; 0 is unlimited'),
  personaPrompt: z.string().max(32_000),
  observationRetentionDays: z.int().min(0).max(36_500).describe("0 takes the server's default"),
  observationMaxRecords: z.int().min(0).max(1_000_000).describe("0 takes the server's default"),
});
type OperatorFields = z.output<typeof operatorFields>;

export interface Operator extends OperatorFields {
  id: number;
  ownerId: number;
  currentFocus: string | null;
  watchList: string[];
  memento: unknown;
  onlyIfChanged: boolean;
  iteration: number;
  cursor: string | null;
  lastExplanation: string | null;
  consecutiveFailures: number;
  inOutage: boolean;
  currentRunId: number | null;
  asleepSince: Date | null;
  chosenDelay: number | null;
  lastEndedAt: Date | null;
  lastFullLookAt: Date | null;
  alerted: boolean;
  dueAt: Date;
}

/** Worked out when it is needed, so that new bounds apply to a sleep that has already begun. */
export const NEXT_DUE = sql`coalesce(
  asleep_since + make_interval(secs => least(greatest(chosen_delay, min_interval), max_interval)), modified_at)`;

export const TOKENS_TODAY = sql`(
  select coalesce(sum(input_tokens + output_tokens), 0)::bigint from runs
  where kind = 'operator' and subject_id = operators.id and runs.created_at >= date_trunc('day', now(), 'UTC'))`;

export function lockOperator(tx: Db, operatorId: number): Promise<Operator | undefined> {
  return tx.first<Operator>`select *, ${NEXT_DUE} as due_at from operators where id = ${operatorId} for no key update`;
}

export async function updateOperator(
  tx: Db,
  operatorId: number,
  changes: Partial<Operator & { modifiedAt: Date }>,
): Promise<void> {
  await tx.run`update operators set ${assignments(changes)} where id = ${operatorId}`;
}

export async function createOperator(context: Context, fields: Partial<OperatorFields>): Promise<number> {
  const { id, minInterval, maxInterval } = await context.db.one<Operator>`
    insert into operators (owner_id, name) values (${context.actor.id}, '') returning *`;
  // A default gives way to the bound that was given.
  await editOperator(context, id, {
    minInterval: Math.min(minInterval, fields.maxInterval ?? minInterval),
    maxInterval: Math.max(maxInterval, fields.minInterval ?? maxInterval),
    ...fields,
  });
  return id;
}

export async function editOperator(
  { db, redact }: Context,
  operatorId: number,
  fields: Partial<OperatorFields>,
): Promise<void> {
  const operator = found(await lockOperator(db, operatorId), `Operator ${operatorId}`);
  const { minInterval, maxInterval } = { ...operator, ...fields };
  if (minInterval > maxInterval) {
    throw new Refusal('invalid', `minInterval: ${minInterval} is more than maxInterval, ${maxInterval}`);
  }
  const changes = { ...fields, modifiedAt: new Date() };
  for (const field of ['name', 'description', 'scopeFilter', 'personaPrompt'] as const) {
    changes[field] &&= await redact(changes[field]);
  }
  const fresh = fields.enabled &&
    !operator.enabled && { asleepSince: null, consecutiveFailures: 0, onlyIfChanged: false };
  // With other instructions, what it found not worth waking for may matter after all.
  const rethink = (fields.scopeFilter ?? fields.personaPrompt) !== undefined && { lastFullLookAt: null };
  await updateOperator(db, operatorId, { ...changes, ...fresh, ...rethink });
  await wake(db, 'operator', operatorId);
}

/** An iteration that is under way is stopped, or it would bring the old memory back. */
export async function resetOperator({ db, actor }: Context, operatorId: number): Promise<void> {
  const { currentRunId } = found(await lockOperator(db, operatorId), `Operator ${operatorId}`);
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

/** Its observations and execution log go with it. Its runs and audit rows stay. */
export async function deleteOperator({ db, actor }: Context, operatorId: number): Promise<void> {
  const { currentRunId } = found(await lockOperator(db, operatorId), `Operator ${operatorId}`);
  if (currentRunId) await cancelRun(db, currentRunId, `The operator was deleted by ${actor.name}.`);
  await db.run`delete from operators where id = ${operatorId}`;
  await wake(db, 'operator', operatorId);
}
