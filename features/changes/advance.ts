import { pluralize, shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { type CallOutcome, loadCall, resumeCall } from '../../engine/gate/calls';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import { closeLedger } from '../../engine/gate/ledger';
import { lockNode } from '../../engine/gate/node-locks';
import { settleCall } from '../../engine/gate/settle';
import type { Ending } from '../../temporal/names';
import { dueInOrder, keepTogether, lockAll } from './in-order';
import { type Change, type ChangeNode, type ChangeStep, isStep, OUTCOMES, updateChange } from './records';
import { checkMayProceed, hasSent } from './submission';
import { answerWaitingCall, releaseChat } from './waiting-call';

const LOCK_RETRY_MS = 2000;

/** This is stored in Temporal's history, so it holds only ids, names and codes. */
export interface DueStep {
  nodeId: number;
  name: string;
  step: ChangeStep;
}
export type ChangeMove =
  { kind: 'act'; steps: DueStep[] } | { kind: 'wait'; reason: 'window' | 'lock'; waitMs: number } | Ending;

type Progress = Pick<
  ChangeNode,
  'target' | 'wave' | 'step' | 'problem' | 'note' | 'unsaved' | 'postponed' | 'alsoChanged'
>;

export const CHANGES_DUE = sql`
  select id, least(
    (select settled_at from calls where id = call_id),
    greatest(updated_at, (plan->'window'->>'from')::timestamptz, (select max(step_at) from change_nodes where change_id = id))
  ) as due from changes where state = 'running'`;

/** Works out from the rows what the change does next: go on with its nodes, begin a wave, wait, or end. */
export function advanceChange(services: SystemContext, changeId: number): Promise<ChangeMove> {
  return services.db.transaction(async (tx) => {
    const change = await tx.first<Change>`select * from changes where id = ${changeId} for no key update`;
    if (change?.state !== 'running') return { kind: 'end', outcome: change?.state ?? 'deleted' };
    if (change.plan.steps) await keepTogether(tx, change, await loadProgress(tx, changeId));
    const nodes = await loadProgress(tx, changeId);

    const steps = (change.plan.steps ? dueInOrder(nodes) : nodes).flatMap(({ target, step }) =>
      isStep(step) ? [{ nodeId: target.id, name: target.name, step }] : [],
    );
    if (steps.length > 0) return { kind: 'act', steps };
    const waiting = nodes.filter(({ step }) => step === 'waiting');
    if (waiting.length === 0) return end(tx, change, nodes);

    const decision = await checkMayProceed({ ...services, db: tx }, change, 'begin');
    if (!decision.allowed) {
      if (decision.gateDecides && !(await hasSent(tx, change))) return returnToDraft(tx, change);
      return end(tx, { ...change, stopReason: change.stopReason ?? decision.why }, nodes);
    }
    const windowStart = decision.intent.assessment.window?.from;
    if (windowStart && windowStart > new Date()) {
      await releaseChat(tx, change, windowStart);
      return { kind: 'wait', reason: 'window', waitMs: windowStart.getTime() - Date.now() };
    }
    if (!change.plan.steps)
      return beginWave(
        tx,
        change,
        waiting.filter(({ wave }) => wave === waiting[0]?.wave),
      );
    return beginWave(tx, change, (await lockAll(tx, change, change.nodeIds)) ? waiting : []);
  });
}

function loadProgress(tx: Db, changeId: number): Promise<Progress[]> {
  return tx.all<Progress>`
    select target, wave, step, problem, note, unsaved, postponed, also_changed from change_nodes
    where change_id = ${changeId} order by position`;
}

/** A node that another change has locked is started when that change releases the lock. */
async function beginWave(tx: Db, { id, callId }: Change, wave: Progress[]): Promise<ChangeMove> {
  const steps: DueStep[] = [];
  for (const { target } of wave) {
    if (callId !== null && (await lockNode(tx, callId, target.id, `change ${id}`)))
      steps.push({ nodeId: target.id, name: target.name, step: 'prepare' });
  }
  if (steps.length === 0) return { kind: 'wait', reason: 'lock', waitMs: LOCK_RETRY_MS };
  await tx.run`
    update change_nodes set step = 'prepare', step_at = now()
    where change_id = ${id} and node_id = any(${steps.map(({ nodeId }) => nodeId)})`;
  return { kind: 'act', steps };
}

/** Nothing was sent, so the change becomes a draft again. The gate then asks for approval again or refuses the call. */
export async function returnToDraft(tx: Db, change: Change): Promise<ChangeMove> {
  const { id, callId, taskId } = change;
  await answerWaitingCall(tx, change, {
    status: 'failed',
    text: `Change ${id} has not started, because its approval no longer holds. Nothing was sent. Task ${taskId} asks for approval again, if that is still possible.`,
  });
  await tx.run`delete from change_nodes where change_id = ${id}`;
  await updateChange(tx, id, { state: 'draft', callId: null, windowWaived: false });
  if (callId !== null) await resumeCall(tx, callId);
  return { kind: 'end', outcome: 'draft' };
}

async function end(tx: Db, change: Change, progress: Progress[]): Promise<ChangeMove> {
  const { id, plan, callId, nodeIds, checkedNodeIds } = change;
  await tx.run`update change_nodes set step = 'skipped', step_at = now() where change_id = ${id} and step = 'waiting'`;
  const nodes = progress.map(
    (node): Progress => (node.step === 'waiting' ? { ...node, step: 'skipped' } : node),
  );
  const call = callId === null ? undefined : await loadCall(tx, callId);
  const state = endingOf(nodes, change.cancelled || call?.status !== 'open');
  const stopReason = state === 'completed' ? null : change.stopReason;
  await updateChange(tx, id, { state, stopReason, endedAt: new Date() });

  const title = `Change ${id} ${state.replace('-', ' ')}: ${plan.title}`;
  const body = [stopReason, ...summaryOf(nodes)].filter(Boolean).join('\n');
  const succeeded = state === 'completed' && !nodes.some(({ unsaved }) => unsaved);
  // A playbook reports on its own changes.
  if (!call?.standingApprovalId)
    await postMessage(tx, {
      type: succeeded || state === 'cancelled' ? 'informational' : 'alert',
      title: shorten(title, 255),
      body: shorten(body, 10_000),
      to: { principalIds: [change.authorId, call?.userId ?? change.authorId], right: 'approve' },
      objectIds:
        await tx.column<number>`select id from objects where id = any(${[...nodeIds, ...checkedNodeIds]})`,
      link: `/changes/${id}`,
    });
  const outcome: CallOutcome = {
    status: state === 'completed' ? 'done' : 'failed',
    text: `${title}\n${body}`,
  };
  await answerWaitingCall(tx, change, outcome);
  if (call) {
    await settleCall(tx, call, outcome);
    // If the call was cancelled earlier, the rollback has added ledger entries since then. Close them too.
    await closeLedger(tx, call.id);
    await wake(tx, 'run', call.runId);
  }
  return { kind: 'end', outcome: state };
}

function endingOf(nodes: Progress[], cancelled: boolean): Change['state'] {
  if (nodes.some(({ step }) => step === 'needs-attention')) return 'needs-attention';
  if (nodes.every(({ step }) => step === 'done')) return 'completed';
  return cancelled ? 'cancelled' : 'failed';
}

function summaryOf(nodes: Progress[]): string[] {
  const groups = OUTCOMES.flatMap((outcome) => {
    const names = nodes.filter(({ step }) => step === outcome).map(({ target }) => target.name);
    return names.length > 0 ? [`${outcome} (${pluralize(names.length, 'node')}): ${names.join(', ')}`] : [];
  });
  const remarks = nodes
    .filter(({ problem, unsaved }) => problem || unsaved)
    .map(({ target, problem, note }) => `${target.name}: ${[problem, note].filter(Boolean).join(' ')}`);
  const effects = nodes.flatMap(({ target, alsoChanged }) =>
    alsoChanged?.length ? [`Also changed on ${target.name}: ${shorten(alsoChanged.join('; '), 400)}`] : [],
  );
  return [...groups, ...remarks, ...effects];
}
