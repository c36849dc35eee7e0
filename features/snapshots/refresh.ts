import type { CallContext, Target } from '../../engine/gate/operation';
import { readSnapshots } from './store';
import type { Refreshed } from './types';

/** Takes snapshots now, with the call's rights. A node that is late keeps its stored snapshot. */
export async function refreshSnapshots(
  context: CallContext,
  targets: Target[],
  _options: { deadlineMs?: number } = {},
): Promise<Refreshed> {
  const problem = 'Its platform has no snapshot commands';
  return {
    snapshots: await readSnapshots(
      context,
      targets.map(({ id }) => id),
    ),
    stale: targets.map(({ id, name }) => ({ nodeId: id, node: name, problem, late: false })),
  };
}
