import { Refusal, requireFound } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { idsOf } from '../../engine/gate/checks';
import type { Asleep, CallContext, Context } from '../../engine/gate/operation';
import { appendOwnCall } from '../../engine/loop/replies';
import { loadRun } from '../../engine/loop/runs';
import { beginIteration } from '../../engine/tasks/advance';
import { createTask, lockOwnTask, taskInput } from '../../engine/tasks/tasks';
import { analyseChange } from './analysis';
import { requireOpenDraft } from './drafts';
import { editsFiles } from './plan';
import { type Change, lockChange, SUBMIT, updateChange } from './records';
import { beginChange } from './submission';

/** A user's submission also becomes a run, so that it passes through the same gate as a model's. */
export async function requestChange(context: Context, changeId: number): Promise<void> {
  const change = await lockChange(context.db, context.actor, changeId);
  await requireOpenDraft(context.db, change);
  const [blocker] = (await analyseChange(context, changeId)).blockers;
  if (blocker) throw new Refusal('conflict', blocker);
  await createChangeTask(context, change, editsFiles(change.plan));
}

/**
 * Starts a change that was just approved. If a chat or another run submitted it, the approval moves to a task of
 * the change's own, so that the change goes on whatever happens to that run.
 */
export async function startChange(context: CallContext, changeId: number): Promise<Asleep> {
  const { db, actor, assessment } = context;
  const submitted = requireFound(context.call, 'The call');
  const change = await lockChange(db, actor, changeId);
  const run = await loadRun(db, submitted.runId);
  const hasOwnTask = run.kind === 'task' && run.subjectId === change.taskId;
  if (hasOwnTask || change.state !== 'draft') return beginChange(context, changeId);

  const task = await lockOwnTask(db, actor, await createChangeTask(context, change));
  const runId = await beginIteration(db, task);
  const callId = await appendOwnCall(
    db,
    runId,
    1,
    `This change was submitted in run ${run.id} and approved.`,
    {
      name: SUBMIT,
      arguments: { id: changeId },
    },
  );
  await db.run`update approvals set call_id = ${callId} where call_id = ${submitted.id} and state = 'approved'`;
  await updateChange(db, changeId, { waitingCallId: submitted.id });

  const asleep = await beginChange({ ...context, call: { id: callId, runId } }, changeId);
  await db.run`
    update calls set sleeps_until = ${asleep.until}, effect = 'write', object_ids = ${idsOf(assessment.targets)}
    where id in (${submitted.id}, ${callId})`;
  const notice = `This run was stopped, but change ${changeId} is approved and goes on by itself. To stop it, cancel the change.`;
  await db.run`update calls set result_if_stopped = ${notice} where id = ${submitted.id}`;
  return asleep;
}

async function createChangeTask(context: Context, { id, plan }: Change, readsFiles = false): Promise<number> {
  const source = `${readsFiles ? "callText('read-change-files', input);\n" : ''}return callText('${SUBMIT}', input);`;
  const description = shorten(`Change ${id}: ${plan.title}`, 255);
  const script = {
    name: null,
    title: description,
    source,
    input: { id },
  };
  const task = await createTask(context, {
    ...taskInput.parse({ prompt: description, description }),
    script,
  });
  await updateChange(context.db, id, { taskId: task.id });
  return task.id;
}
