import { loadActor } from '../../core/access/load-actor';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { hasNewMajorAlarm } from '../../core/estate/digest';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { readSetting } from '../../core/store/settings';
import type { Ending } from '../../temporal/names';
import type { Context } from '../gate/operation';
import { AT_COST_LIMIT, isAtCostLimit, msUntilMidnight } from '../loop/cost-limit';
import { cancelRun } from '../loop/ending';
import { defaultLimits } from '../loop/limits';
import { createRun, loadRun } from '../loop/runs';
import { cancelRunsOf } from '../runs/stop';
import { type Briefing, buildBriefing, instructionsOf } from './briefing';
import {
  killSwitch,
  lockOperator,
  lockVisibleOperator,
  type Operator,
  TOKENS_TODAY,
  updateOperator,
} from './operators';
import { settleIteration } from './settle';

/**
 * An iteration waits this long for its provider. It then ends, so that the next iteration gets a fresh
 * briefing.
 */
const MAX_OUTAGE_SECONDS = 120;

type Reason = 'schedule' | 'alarm' | NonNullable<Operator['wokenBy']>;

export type OperatorStep =
  | { kind: 'run'; runId: number }
  | { kind: 'wait'; reason: 'schedule' | 'alarm' | 'budget'; waitMs: number }
  | Ending;

/**
 * Records the result of the current iteration if it has ended. If it has not, this returns the id of its run.
 * It first cancels the iteration of an operator that was disabled or switched off.
 */
export function recordOperatorIteration(db: Db, operatorId: number): Promise<number | undefined> {
  return db.transaction(async (tx) => {
    const operator = await lockOperator(tx, operatorId);
    if (!operator) return undefined;
    if (!(await readSetting(tx, killSwitch)))
      await cancelRunsOf(tx, 'operator', operatorId, 'All operators were switched off.');
    if (!operator.currentRunId) return undefined;

    if (!operator.enabled) await cancelRun(tx, operator.currentRunId, 'The operator was disabled.');
    const run = await loadRun(tx, operator.currentRunId);
    if (!run.endedAt) return run.id;
    await settleIteration(tx, operator, run);
    return undefined;
  });
}

/** Begins the next iteration if it is due and worth a model call. One that ended while no workflow ran is recorded first. */
export function advanceOperator(db: Db, operatorId: number): Promise<OperatorStep> {
  return db.transaction(async (tx) => {
    const runId = await recordOperatorIteration(tx, operatorId);
    if (runId) return { kind: 'run', runId };

    const operator = await lockOperator(tx, operatorId);
    if (!operator) return { kind: 'end', outcome: 'deleted' };
    if (!operator.enabled) return { kind: 'end', outcome: 'disabled' };
    if (!(await readSetting(tx, killSwitch))) return { kind: 'end', outcome: 'switched-off' };

    if (operator.wokenBy) return wakeUp(tx, operator, operator.wokenBy);
    const earliest = (operator.lastEndedAt?.getTime() ?? 0) + operator.minInterval * 1000;
    const byAlarm = earliest < operator.dueAt.getTime() && (await isAlerted(tx, operator));
    const waitMs = (byAlarm ? earliest : operator.dueAt.getTime()) - Date.now();
    const reason = byAlarm ? 'alarm' : 'schedule';
    return waitMs > 0 ? { kind: 'wait', reason, waitMs } : wakeUp(tx, operator, reason);
  });
}

/**
 * Checks again, because the alarm that set the flag may have been in the last briefing, or may have cleared
 * since.
 */
async function isAlerted(tx: Db, operator: Operator): Promise<boolean> {
  if (!operator.alerted) return false;
  const account = await loadActor(tx, operator.accountId);
  if (account && (await hasNewMajorAlarm(tx, account, operator.cursor))) return true;
  await updateOperator(tx, operator.id, { alerted: false });
  return false;
}

async function wakeUp(tx: Db, operator: Operator, reason: Reason): Promise<OperatorStep> {
  const tokensLeft = await budgetLeft(tx, operator);
  if (tokensLeft <= 0) {
    const budget = pluralize(operator.dailyTokenBudget, 'token');
    return skipUntilMidnight(
      tx,
      operator,
      `The daily budget of ${budget} is spent. It sleeps until midnight UTC.`,
    );
  }
  if (await isAtCostLimit(tx)) return skipUntilMidnight(tx, operator, AT_COST_LIMIT);

  const briefing = await buildBriefing(
    tx,
    reason === 'user' ? { ...operator, lastFullLookAt: null } : operator,
  );
  if (briefing.quiet) {
    await logSkip(tx, operator, 'quiet', 'Nothing has changed, so no model was called.');
    await updateOperator(tx, operator.id, {
      asleepSince: new Date(),
      cursor: briefing.cursor,
      alerted: false,
      wokenBy: null,
    });
    return advanceOperator(tx, operator.id);
  }
  return { kind: 'run', runId: await beginIteration(tx, operator, reason, briefing, tokensLeft) };
}

/** Starts an iteration with a full look at once, or as soon as the current one ends. */
export async function runOperatorNow(context: Context, operatorId: number): Promise<void> {
  const { db } = context;
  const operator = await lockVisibleOperator(context, operatorId);
  if (!operator.enabled) throw new Refusal('conflict', `${operator.name} is disabled. Enable it first.`);
  if (!(await readSetting(db, killSwitch)))
    throw new Refusal('conflict', `All operators are switched off (${killSwitch.name})`);
  if ((await budgetLeft(db, operator)) <= 0)
    throw new Refusal('conflict', `${operator.name} has spent its token budget for today`);
  await updateOperator(db, operatorId, { wokenBy: 'user' });
  await wake(db, 'operator', operatorId);
}

export async function budgetLeft(tx: Db, { id, dailyTokenBudget }: Operator): Promise<number> {
  if (dailyTokenBudget === 0) return Infinity;
  const [used = 0] = await tx.column<number>`select ${TOKENS_TODAY} from operators where id = ${id}`;
  return dailyTokenBudget - used;
}

/** Logs one skip a day, however often the operator is woken. Raising the budget wakes it and ends the wait. */
async function skipUntilMidnight(tx: Db, operator: Operator, explanation: string): Promise<OperatorStep> {
  const [logged] = await tx.column<boolean>`
    select reason = 'budget' and started_at >= date_trunc('day', now(), 'UTC')
    from executions where operator_id = ${operator.id} order by id desc limit 1`;
  if (!logged) await logSkip(tx, operator, 'budget', explanation);
  return { kind: 'wait', reason: 'budget', waitMs: msUntilMidnight() };
}

async function logSkip(
  tx: Db,
  { id }: Operator,
  reason: 'quiet' | 'budget',
  explanation: string,
): Promise<void> {
  await tx.run`
    insert into executions (operator_id, status, reason, explanation, ended_at)
    values (${id}, 'skipped', ${reason}, ${explanation}, now())`;
}

async function beginIteration(
  tx: Db,
  operator: Operator,
  reason: Reason,
  briefing: Briefing,
  tokensLeft: number,
): Promise<number> {
  const defaults = await defaultLimits(tx);
  const iteration = operator.iteration + 1;
  const runId = await createRun(tx, {
    kind: 'operator',
    subjectId: operator.id,
    iteration,
    userId: operator.accountId,
    narrowedTo: null,
    sight: operator.sight,
    instructions: instructionsOf(operator),
    model: { slot: operator.modelSlot },
    prompt: briefing.prompt,
    about: { alarmIds: briefing.alarmIds, nodeIds: briefing.downNodeIds },
    onWrite: 'propose',
    limits: {
      tokens: Math.min(defaults.tokens, tokensLeft),
      outageSeconds: Math.min(defaults.outageSeconds, MAX_OUTAGE_SECONDS),
    },
  });
  await tx.run`
    insert into executions (operator_id, run_id, status, reason, cursor, news_ids, full_look)
    values (${operator.id}, ${runId}, 'running', ${reason}, ${briefing.cursor}, ${briefing.newsIds}, ${briefing.fullLook})`;
  await updateOperator(tx, operator.id, { iteration, currentRunId: runId, alerted: false, wokenBy: null });
  return runId;
}
