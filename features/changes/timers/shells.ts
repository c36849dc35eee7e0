import pLimit from 'p-limit';
import { unlessAborted, withDeadline } from '../../../core/common/waiting';
import { definitionOf } from '../../../core/platforms';
import type { Context } from '../../../engine/gate/operation';
import type { Fleet } from '../fleet';
import { type ChangePlan, planFor } from '../plan';
import { hasRollback } from './host';

const CONCURRENT_NODES = 16;
const DEADLINE_MS = 10_000;

/**
 * Asks the Linux and FRR nodes whether their login has a shell, so that the approval can say which get a timer. A node
 * that does not answer counts as having one. If that is wrong, the change stops before it sends anything there.
 */
export async function findHostsWithoutShell(
  context: Context,
  plan: ChangePlan,
  { targets }: Fleet,
): Promise<ChangePlan['hosts']> {
  const hosts = targets.filter(({ platform }) => definitionOf(platform).runsOnServer);
  if (hosts.length === 0) return undefined;
  const signal = withDeadline(context.signal, DEADLINE_MS);
  const withoutShell = await pLimit(CONCURRENT_NODES).map(hosts, async ({ id, platform }) => {
    const own = planFor(plan, id);
    // FRR also needs the shell for saving.
    const matters = platform !== 'linux' || (own.timerMinutes !== null && hasRollback(own));
    if (!matters || signal.aborted) return [];
    return (await unlessAborted(context.devices.hasShell(id, signal), signal).catch(() => true)) ? [] : [id];
  });
  context.signal.throwIfAborted();
  return { withoutShell: withoutShell.flat() };
}
