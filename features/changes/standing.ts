import type { Context } from '../../engine/gate/operation';
import { sendRead } from '../../engine/gate/send';
import { releaseRunSlot } from '../../engine/loop/admission';
import { appendOwnCall } from '../../engine/loop/replies';
import { loadRun } from '../../engine/loop/runs';
import type { ChangePlan } from './plan';
import { insertChange, SUBMIT } from './records';
import { assessChange, beginChange } from './submission';

interface StandingChange {
  plan: ChangePlan;
  nodeId: number;
  approvalId: number;
  /** A new run, which gets the change's call as its only call. */
  runId: number;
}

/**
 * Starts a change on one node without asking anyone. Starting it allows nothing: the gate checks the standing approval
 * before the change begins, and again in the transaction that claims each write.
 */
export async function startStandingChange(
  context: Context,
  { plan, nodeId, approvalId, runId }: StandingChange,
): Promise<number> {
  const { db, actor } = context;
  const id = await insertChange(db, actor, plan, [nodeId]);
  const callId = await appendOwnCall(db, runId, 1, `Approval ${approvalId} covers this change.`, {
    name: SUBMIT,
    arguments: { id },
  });
  const assessment = await assessChange(context, id);
  const call = { id: callId, runId };
  const { until } = await beginChange({ ...context, call, assessment, send: sendRead(context) }, id);
  await db.run`
    update calls set standing_approval_id = ${approvalId}, sleeps_until = ${until}, effect = 'write', object_ids = ${[nodeId]}
    where id = ${callId}`;
  await releaseRunSlot(db, await loadRun(db, runId), 'waiting');
  return id;
}
