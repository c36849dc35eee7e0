import { type Actor, hasRight, requireRight } from '../../core/access/actor';
import { requireRightsOf } from '../../core/access/load-actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { type Sql, sql } from '../../core/store/sql';
import { editAgent } from '../../engine/agents/agents';
import type { Context } from '../../engine/gate/operation';
import { cancelRun } from '../../engine/loop/ending';
import { isHeld } from '../../engine/loop/held';
import { loadRun } from '../../engine/loop/runs';
import { editOperator } from '../../engine/operators/operators';
import { HOLDS, type Hold } from '../../engine/revocation/holds';
import { isRecurring, nextOccurrence } from '../../engine/tasks/schedule';
import {
  cancelTask,
  lockOwnTask,
  lockTaskToControl,
  releaseFromHold,
  updateTask,
} from '../../engine/tasks/tasks';

function selectHolds(db: Db, actor: Actor, rest: Sql): Promise<Hold[]> {
  return db.all<Hold>`
    select holds.id, run_id, task_id, operator_id, agent_id, action_id, holds.reason, description, principals.name as owner, since,
      array(
        select concat_ws(': ', 'On ' || (select string_agg(target->>'name', ', ') from json_array_elements(targets) target),
          coalesce(command, name))
        from approvals where ${allObjectsAllow(actor, sql`object_ids`)} and id in (
          select max(approvals.id) from runs join calls on calls.run_id = runs.id join approvals on call_id = calls.id
          where root_id = holds.run_id and status = 'open' group by calls.id)
        order by id
      ) as voided
    from (${HOLDS}) holds join principals on principals.id = owner_id
    where (${hasRight(actor, 'administer')} or owner_id = ${actor.id}) ${rest}`;
}

export async function listHolds(db: Db, actor: Actor, page: PageRequest): Promise<Page<Hold>> {
  return toPage(await selectHolds(db, actor, oldestFirst(sql`holds.id`, page)), page);
}

/** If two users decide at the same time, the second is told that the hold no longer exists. */
async function lockHold(tx: Db, actor: Actor, holdId: number): Promise<Hold> {
  await tx.run`select from holds where id = ${holdId} for update`;
  return requireFound((await selectHolds(tx, actor, sql`and holds.id = ${holdId}`))[0], `Hold ${holdId}`);
}

/** Lets the held work continue. Each change that it wants to make needs a new approval. */
export async function releaseHold(context: Context, holdId: number): Promise<void> {
  const { db: tx, actor } = context;
  const { runId, taskId, operatorId, agentId, actionId } = await lockHold(tx, actor, holdId);
  // Work whose token is gone takes the token that releases it, so revoking that token holds the work again.
  const adopt = sql`token_id = coalesce(token_id, ${actor.tokenId})`;
  if (runId !== null) {
    const run = await loadRun(tx, runId);
    await requireRightsOf(tx, actor, { ...run, ownerId: run.userId }, `Run ${runId}`);
    const tree =
      await tx.column<number>`update runs set ${adopt} where root_id = ${runId} and ended_at is null returning id`;
    await wake(tx, 'run', ...tree);
  }
  if (taskId !== null) {
    const { currentRunId } = await lockTaskToControl(tx, actor, taskId);
    if (runId === null || runId === currentRunId) await releaseFromHold(tx, actor, taskId);
    await wake(tx, 'task', taskId);
  }
  if (operatorId !== null) {
    requireRight(actor, 'manage-operators');
    await editOperator(context, operatorId, { enabled: true });
    await tx.run`update operators set ${adopt} where id = ${operatorId}`;
  }
  if (agentId !== null) {
    await editAgent(context, agentId, { enabled: true });
    await tx.run`update agents set ${adopt} where id = ${agentId}`;
  }
  if (actionId !== null) {
    requireRight(actor, 'administer');
    await tx.run`update server_actions set enabled = true, ${adopt} where id = ${actionId}`;
  }
  await tx.run`update holds set released = true where id = ${holdId}`;
}

/**
 * Ends the held work. After a restore this ends one iteration, so a repeating task keeps its schedule. After a
 * revocation it ends the whole task. An operator, agent or server action stays disabled.
 */
export async function cancelHold({ db: tx, actor }: Context, holdId: number): Promise<void> {
  const { runId, taskId, reason } = await lockHold(tx, actor, holdId);
  await tx.run`update holds set released = true where id = ${holdId}`;
  const endsTask = await tx.first`
    select from tasks where id = ${taskId} and ${reason !== null}
      and (${runId === null} or (current_run_id = ${runId} and ${isHeld('task', sql`tasks.id`)}))`;
  if (taskId !== null && endsTask) await cancelTask(tx, actor, taskId);
  else if (runId !== null) await cancelRun(tx, runId, `Cancelled by ${actor.name} while it was held.`);
  else if (taskId !== null) await skipIteration(tx, actor, taskId);
}

async function skipIteration(tx: Db, actor: Actor, taskId: number): Promise<void> {
  const task = await lockOwnTask(tx, actor, taskId);
  const now = new Date();
  const wasAnExtraRun = task.runRequested && !(task.dueAt && task.dueAt <= now);
  if (!isRecurring(task) && !wasAnExtraRun) return cancelTask(tx, actor, taskId);
  await updateTask(tx, taskId, {
    runRequested: false,
    dueAt: task.dueAt && nextOccurrence(task, task.dueAt, now),
  });
  await wake(tx, 'task', taskId);
}
