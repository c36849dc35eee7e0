import type { Db } from '../../core/store/db';
import { lockNode, unlockNodes } from '../../engine/gate/node-locks';
import { type Change, type ChangeNode, isStep, type NodeState, STEPS, UNDONE_WITH_THE_REST } from './records';
import { hasSent } from './submission';

/**
 * A change with steps moves its nodes together. All are prepared before any is changed, all are changed before any is
 * checked, and all are confirmed before any is saved. If one fails, all are rolled back, the last step first.
 */

type Standing = Pick<ChangeNode, 'target' | 'wave' | 'step' | 'problem' | 'postponed'>;

const INTERRUPTED = 'It could not go on to its next step, so the steps before it are rolled back.';

/** Returns the nodes whose turn it is. */
export function dueInOrder<Node extends Omit<Standing, 'target'>>(nodes: Node[]): Node[] {
  const active = nodes.filter(({ step }) => isStep(step));
  const rankOf = ({ step, wave, problem, postponed }: Node): number => {
    if (problem) return postponed ? 0 : -wave;
    const stage = STEPS.findIndex((each) => each === (step === 'arm' ? 'apply' : step));
    return 100 * stage + (step === 'arm' || step === 'apply' ? wave : 1);
  };
  const first = Math.min(...active.map(rankOf));
  return active.filter((node) => rankOf(node) === first);
}

/** Takes every lock or none, so that two changes cannot wait for each other. */
export async function lockAll(tx: Db, { id, callId }: Change, nodeIds: number[]): Promise<boolean> {
  if (callId === null) return false;
  for (const nodeId of nodeIds.toSorted((one, other) => one - other)) {
    if (await lockNode(tx, callId, nodeId, `change ${id}`)) continue;
    await unlockNodes(tx, callId, nodeIds);
    return false;
  }
  return true;
}

/** If one node has failed or was put back to waiting, this takes the others with it. */
export async function keepTogether(tx: Db, change: Change, nodes: Standing[]): Promise<void> {
  const { id, callId, nodeIds } = change;
  const has = (state: NodeState): boolean => nodes.some(({ step }) => step === state);
  const hasFailed = nodes.some(({ problem }) => problem);
  if (callId === null || has('done') || !nodes.some(({ step }) => isStep(step))) return;

  if (!hasFailed && !has('waiting')) {
    // The time that a node waits for its turn does not count against its pre-checks or its settleSeconds.
    await tx.run`
      update change_nodes set step_at = (select max(step_at) from change_nodes where change_id = ${id}) where change_id = ${id}`;
  } else if (!hasFailed && !(await hasSent(tx, change))) {
    await tx.run`update change_nodes set step = 'waiting', step_at = now() where change_id = ${id}`;
    await unlockNodes(tx, callId, nodeIds);
  } else {
    await tx.run`update changes set stop_reason = coalesce(stop_reason, ${INTERRUPTED}) where id = ${id}`;
    await tx.run`
      update change_nodes set step = 'inspect', step_at = now(), problem = ${UNDONE_WITH_THE_REST}, problem_at = now()
      where change_id = ${id} and problem is null and node_id in (select node_id from ledger where call_id = ${callId})`;
    const skipped = await tx.column<number>`
      update change_nodes set step = 'skipped', step_at = now() where change_id = ${id} and problem is null returning node_id`;
    await unlockNodes(tx, callId, skipped);
  }
}
