import { describeEndpoints } from '../../core/devices';
import { clearAlarms, raiseAlarms } from '../../core/estate/alarms';
import type { Db } from '../../core/store/db';
import { assignments, json } from '../../core/store/sql';
import { ClaimDenied } from '../../engine/gate/errors';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import { unlockNodes } from '../../engine/gate/node-locks';
import { asOnlyWriter } from '../../engine/gate/send';
import { openNodeSecrets } from '../inventory';
import { compareSnapshots, leaveBackup } from './effects';
import { loadFileEdits, openFileSecrets } from './files/store';
import { apply, armRollbackTimer, confirm, prepareNode, verify } from './forward';
import { type ChangeJob, loadPhaseEntries, type StepResult } from './job';
import { planFor } from './plan';
import { procedureFor } from './procedure';
import { NodeError } from './reading';
import {
  type ChangeNode,
  type ChangeStep,
  type ChangeTarget,
  type Diffs,
  isStep,
  type Snapshots,
  UNDONE_WITH_THE_REST,
} from './records';
import { recover } from './recovery';
import { save } from './saving';
import { secretNamesOf } from './secrets/references';
import { openSecrets } from './secrets/store';
import { collectEarlierWrite } from './writing';

const WORK: Record<ChangeStep, (job: ChangeJob) => Promise<StepResult>> = {
  prepare: prepareNode,
  arm: armRollbackTimer,
  apply,
  verify,
  confirm,
  inspect: recover,
  rollback: recover,
  save,
};

/**
 * Runs one step on one node, if the node is still at that step. It is safe to run again. Returns the node's next step,
 * unless the plan has steps of its own: then `advanceChange` decides whose turn it is.
 */
export async function takeStep(
  services: SystemContext,
  changeId: number,
  nodeId: number,
  step: ChangeStep,
): Promise<ChangeStep | undefined> {
  const [callId] = await services.db.column<
    number | null
  >`select call_id from changes where id = ${changeId}`;
  if (!callId) return undefined;
  await asOnlyWriter(services, callId, { id: nodeId, name: '' }, async (writer) => {
    const job = await loadJob(writer, changeId, nodeId);
    if (job?.node.step !== step) return;
    await collectEarlierWrite(job);
    const next = await work(job, step);
    if (next.step === 'done') await leaveBackup(job, job.snapshots.after);
    if (['done', 'rolled-back', 'needs-attention'].includes(next.step))
      next.alsoChanged = await compareSnapshots(job);
    await record(job, next);
  });
  const [next] = await services.db.column<ChangeNode['step']>`
    select step from change_nodes join changes on id = change_id
    where change_id = ${changeId} and node_id = ${nodeId} and plan->'steps' is null`;
  return next && isStep(next) ? next : undefined;
}

async function loadJob(
  services: SystemContext,
  changeId: number,
  nodeId: number,
): Promise<ChangeJob | undefined> {
  const { db, vault } = services;
  const change = await db.first<ChangeJob['change']>`
    select * from changes where id = ${changeId} and state = 'running' /* Its call_id is not null then. */`;
  const node =
    await db.first<ChangeNode>`select * from change_nodes where change_id = ${changeId} and node_id = ${nodeId}`;
  if (!change || !node) return undefined;
  const files = await loadFileEdits(db, changeId, nodeId);
  return {
    services,
    files,
    secrets: new Map([
      ...(await openSecrets(db, vault, secretNamesOf(change.plan))),
      ...(change.plan.restore ? await openNodeSecrets(db, vault, nodeId) : []),
      ...(await openFileSecrets(db, vault, changeId, nodeId)),
    ]),
    change,
    node,
    checked: await db.all<ChangeTarget>`
      select id, name, platform from objects where id = any(${change.checkedNodeIds}) and platform is not null`,
    procedure: procedureFor(
      { platform: node.target.platform, plan: planFor(change.plan, nodeId), targets: [node.target] },
      files,
      changeId,
    ),
    snapshots: node.snapshots ? vault.open<Snapshots>(node.snapshots) : { outputs: {} },
    diffs: node.diffs ? vault.open<Diffs>(node.diffs) : {},
  };
}

async function work(job: ChangeJob, step: ChangeStep): Promise<StepResult> {
  const { id, endpoint } = job.node.target;
  const hasSent = async (): Promise<boolean> => Object.keys(await loadPhaseEntries(job)).length > 0;
  if ((await describeEndpoints(job.services.db, [id])).get(id) !== endpoint) {
    // The node may now be a different device, so do not send anything, not even a rollback.
    const problem = 'The node was deleted, or its address, login or platform changed, during the change.';
    return (await hasSent())
      ? { step: 'needs-attention', problem, note: 'Nothing more was sent.' }
      : { step: 'waiting' };
  }
  try {
    return await WORK[step](job);
  } catch (error) {
    if (!(error instanceof NodeError || error instanceof ClaimDenied)) throw error;
    return { step: (await hasSent()) ? 'inspect' : 'untouched', problem: error.message };
  }
}

async function record(job: ChangeJob, next: StepResult): Promise<void> {
  const { services, change, node } = job;
  const { db, vault, redact } = services;
  const problem = next.problem && !node.problem ? await redact(next.problem) : undefined;
  const note = next.note && (await redact(next.note));
  const fields = {
    step: next.step,
    snapshots: next.snapshots && vault.seal(next.snapshots),
    diffs: next.diffs && vault.seal(next.diffs),
    preChecks: next.preChecks && json(next.preChecks),
    postChecks: next.postChecks && json(next.postChecks),
    problem,
    problemAt: problem && new Date(),
    note,
    unsaved: next.unsaved,
    postponed: next.postponed,
    alsoChanged: next.alsoChanged,
  };
  await db.transaction(async (tx) => {
    await tx.run`select from changes where id = ${change.id} for no key update`;
    const moved = await tx.run`
      update change_nodes set ${assignments(fields)}, step_at = now()
      where change_id = ${change.id} and node_id = ${node.target.id} and step = ${node.step}`;
    if (!moved) return;
    if (problem) await nameFailedNodes(tx, change.id);
    if (isStep(next.step)) return;
    await unlockNodes(tx, change.callId, [node.target.id]);
    await flag(tx, job, { ...next, note });
  });
}

/** Any other reason to stop, such as a cancellation, came first and is kept. */
async function nameFailedNodes(tx: Db, changeId: number): Promise<void> {
  await tx.run`
    update changes set stop_reason = (
      select 'It failed on ' || string_agg(target->>'name', ', ' order by position) || '.' from change_nodes
      where change_id = ${changeId} and problem <> ${UNDONE_WITH_THE_REST})
    where id = ${changeId} and (stop_reason is null or stop_reason like 'It failed on %')`;
}

export function unsavedAlarmKey(nodeId: number): string {
  return `unsaved-configuration:${nodeId}`;
}

/** Raises an alarm on the node for anything that a person must follow up. */
async function flag(tx: Db, { change, node }: ChangeJob, { step, unsaved, note }: StepResult): Promise<void> {
  const { id, name } = node.target;
  const about = { source: 'change', objectId: id, details: { changeId: change.id } };
  if (step === 'needs-attention') {
    const message = `Change ${change.id} left ${name} in a state that needs a person. ${note}`;
    await raiseAlarms(tx, [{ ...about, key: `change:${change.id}:${id}`, severity: 'critical', message }]);
  } else if (unsaved) {
    const message = `A reload of ${name} would lose change ${change.id}. ${note}`;
    await raiseAlarms(tx, [{ ...about, key: unsavedAlarmKey(id), severity: 'warning', message }]);
  } else if (step === 'done') {
    await clearAlarms(tx, [unsavedAlarmKey(id)]);
  }
}
