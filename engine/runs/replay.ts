import { z } from 'zod';
import { type Actor, hasRight, requireRight } from '../../core/access/actor';
import { requireRightsOf } from '../../core/access/load-actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { readSetting } from '../../core/store/settings';
import { loadAgent } from '../agents/agents';
import { agentRunSettings } from '../agents/run-settings';
import type { Context } from '../gate/operation';
import { defaultLimits, type RunLimits } from '../loop/limits';
import { getRun } from '../loop/run-views';
import { createRun, loadRun, type NewRun, type Run } from '../loop/runs';
import { advanceOperator, budgetLeft } from '../operators/advance';
import { killSwitch, lockOperator } from '../operators/operators';
import { SLOTS } from '../providers/types';
import { advanceTask } from '../tasks/advance';

export const replayInput = byId.extend({
  mode: z
    .enum(['resume', 'rerun'])
    .optional()
    .describe(
      '`resume` continues the run with real calls, and is the default for a run that did not complete. `rerun` is a dry run',
    ),
  slot: z.enum(SLOTS).optional().describe("The model slot to use instead of the original run's"),
});

/** Starts a run that links to an earlier one, and returns its id. Neither mode repeats a write that was sent. */
export async function replayRun(
  context: Context,
  { id, mode, slot }: z.output<typeof replayInput>,
): Promise<number> {
  const { db: tx, actor } = context;
  await getRun(tx, actor, id);
  const old = await loadRun(tx, id);
  requireMayReplay(actor, old);
  await requireRightsOf(tx, actor, { ...old, ownerId: old.userId }, `Run ${id}`);

  const originalId = old.replayOf[0] ?? old.id;
  await tx.serialize(`replay ${originalId}`);
  const resumptions = await tx.all<Run>`
    select * from runs
    where kind = ${old.kind} and subject_id = ${old.subjectId} and replay_of[1] = ${originalId}
      and not dry_run and parent_id is null order by id`;
  const inputs: Omit<NewRun, 'prompt'> = {
    ...old,
    tokenId: actor.tokenId ?? old.tokenId,
    model: slot ? { slot } : old.model,
    limits: await limitsFor(tx, old),
    // The first id is the original run and the last is the requested run, so an id may appear twice.
    replayOf: [originalId, ...resumptions.map((run) => run.id), old.id],
  };

  const resuming = (mode ?? (old.state === 'completed' ? 'rerun' : 'resume')) === 'resume';
  return resuming ? resume(context, old, inputs, resumptions) : rerun(tx, originalId, inputs);
}

function requireMayReplay(actor: Actor, run: Run): void {
  if (run.kind === 'operator') requireRight(actor, 'manage-operators');
  else if (run.kind !== 'task')
    throw new Refusal('invalid', "Only a task's or an operator's iteration can be replayed");
  else if (run.userId !== actor.id && !hasRight(actor, 'administer')) {
    throw new Refusal('forbidden', "Only its owner or an admin can replay a task's run");
  }
  if (run.ancestors.length > 0)
    throw new Refusal('invalid', `Run ${run.id} was delegated to. Replay run ${run.rootId}`);
  if (!run.endedAt) throw new Refusal('conflict', `Run ${run.id} has not ended`);
}

/**
 * Uses the current limits, because raising a limit is a common fix. An operator's budget and kill switch also
 * apply.
 */
async function limitsFor(tx: Db, old: Run): Promise<RunLimits> {
  const limits = await defaultLimits(tx);
  if (old.agentId) {
    const settings = await agentRunSettings(tx, await loadAgent(tx, old.agentId), old.model.slot);
    return { ...limits, ...settings.limits };
  }
  if (old.kind !== 'operator') return limits;
  if (!(await readSetting(tx, killSwitch)))
    throw new Refusal('conflict', `Operators are off (${killSwitch.name})`);
  const tokensLeft = await budgetLeft(
    tx,
    requireFound(await lockOperator(tx, old.subjectId), 'Its operator'),
  );
  if (tokensLeft <= 0) throw new Refusal('conflict', "The operator's daily token budget is spent");
  return { ...limits, tokens: Math.min(limits.tokens, tokensLeft), outageSeconds: old.limits.outageSeconds };
}

async function rerun(tx: Db, originalId: number, inputs: Omit<NewRun, 'prompt'>): Promise<number> {
  const [prompt] =
    await tx.column<string>`select body->>'text' from steps where run_id = ${originalId} and position = 0`;
  const runId = await createRun(tx, {
    ...inputs,
    continuesRunId: null,
    dryRun: true,
    prompt: requireFound(prompt, 'The original run'),
  });
  // The same briefing calls are answered from the record, so the model starts from what the original run saw.
  await tx.run`
    insert into calls (run_id, position, name, arguments)
    select ${runId}, 0, name, arguments from calls where run_id = ${originalId} and position = 0 order by id`;
  await wake(tx, 'run', runId);
  return runId;
}

async function resume(
  context: Context,
  old: Run,
  inputs: Omit<NewRun, 'prompt'>,
  resumptions: Run[],
): Promise<number> {
  const { db: tx } = context;
  if (old.state === 'completed')
    throw new Refusal('conflict', `Run ${old.id} completed, so there is nothing to resume`);
  const underWay = resumptions.find(({ endedAt }) => !endedAt);
  if (underWay) throw new Refusal('conflict', `Run ${underWay.id} is already resuming this iteration`);

  const prompt =
    `This run stopped (${old.failure ?? old.state}), and a person resumed it at ${new Date().toISOString()} with fresh limits. ` +
    'Go on from where you were. Things may have changed meanwhile.';
  const runId = await createRun(tx, { ...inputs, continuesRunId: old.id, resumes: true, prompt });
  const adopted = !old.dryRun && (await adopt(context, old, runId));
  if (adopted) await wake(tx, old.kind === 'task' ? 'task' : 'operator', old.subjectId);
  else await wake(tx, 'run', runId);
  return runId;
}

/**
 * Makes the new run the current iteration of its task or operator, unless a later iteration has started. In
 * that case the run still executes, but its memento is not stored.
 */
async function adopt(context: Context, old: Run, runId: number): Promise<boolean> {
  const { db: tx } = context;
  // The old run may have ended so recently that its task or operator has not processed the result yet.
  if (old.kind === 'task') await advanceTask(context, old.subjectId);
  else await advanceOperator(tx, old.subjectId);
  const superseded = await tx.first`
    select from runs where kind = ${old.kind} and subject_id = ${old.subjectId} and id > ${old.id} and id <> ${runId}
      and not dry_run and parent_id is null`;
  if (superseded) return false;
  if (old.kind === 'task') {
    const taken = await tx.run`
      update tasks set current_run_id = ${runId}, outcome = null
      where id = ${old.subjectId} and current_run_id is null and iteration = ${old.iteration}`;
    return taken === 1;
  }
  const adopted = await tx.run`
    update operators set current_run_id = ${runId}
    where id = ${old.subjectId} and current_run_id is null and iteration = ${old.iteration} and enabled`;
  if (!adopted) return false;
  await tx.run`
    insert into executions (operator_id, run_id, status, reason, cursor, news_ids, full_look)
    select operator_id, ${runId}, 'running', 'replay', cursor, news_ids, full_look from executions where run_id = ${old.id}`;
  return true;
}
