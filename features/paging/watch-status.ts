import { z } from 'zod';
import { lastOverdueWork } from '../../core/messages/heartbeat';
import type { Db } from '../../core/store/db';
import { isWorkerPresent } from '../../core/store/presence';
import { readSetting } from '../../core/store/settings';
import { AT_COST_LIMIT, isAtCostLimit } from '../../engine/loop/cost-limit';
import { killSwitch, OUT_OF_TOKENS } from '../../engine/operators/operators';
import { pagingEnabled } from './settings';

export const NO_WORKER =
  'No worker is running, or none can reach Temporal. Nodes are not polled, and no rule, operator or task runs.';
export const OUT_OF_BUDGET =
  'Every operator has spent its daily token budget. They continue at midnight UTC.';

export const watchStatus = z.object({
  notWatching: z.array(z.string()).describe('Why faults may go unnoticed. Empty if all is well'),
  notPaging: z.array(z.string()).describe('Why a critical alarm would reach nobody. Empty if all is well'),
});

interface OperatorCounts {
  total: number;
  enabled: number;
  disabledByFailure: number;
  outOfBudget: number;
  inOutage: number;
  failing: number;
  working: number;
}

export function countOperators(db: Db): Promise<OperatorCounts> {
  return db.one<OperatorCounts>`
    select count(*) as total, count(*) filter (where enabled) as enabled,
      count(*) filter (where not enabled and disabled_by_failure) as disabled_by_failure,
      count(*) filter (where enabled and spent) as out_of_budget,
      count(*) filter (where enabled and cut_off) as in_outage,
      count(*) filter (where enabled and failing) as failing,
      count(*) filter (where enabled and not (spent or cut_off or failing)) as working
    from (
      select enabled, disabled_by_failure, ${OUT_OF_TOKENS} as spent, consecutive_failures > 0 as failing,
        in_outage or exists (select from runs where id = current_run_id and outage is not null) as cut_off
      from operators) states`;
}

/** Every user may read it, so it names no operator, channel or node. */
export async function getWatchStatus(db: Db): Promise<z.output<typeof watchStatus>> {
  const overdue = await lastOverdueWork(db);
  const notWatching = (await isWorkerPresent(db))
    ? [...(await whyNoOperator(db)), ...(overdue ? [`Background work is stuck: ${overdue}.`] : [])]
    : [NO_WORKER];
  return { notWatching, notPaging: await whyNoPage(db) };
}

async function whyNoOperator(db: Db): Promise<string[]> {
  const { total, enabled, disabledByFailure, outOfBudget, inOutage, failing, working } =
    await countOperators(db);
  if (total === 0) return ['No operator has been created.'];
  if (!(await readSetting(db, killSwitch))) return ['The kill switch has stopped every operator.'];
  if (await isAtCostLimit(db)) return [AT_COST_LIMIT];
  if (working > 0) return [];
  const who = (count: number): string => (count === total ? 'Every operator' : 'An operator');
  return [
    enabled === 0 && disabledByFailure === 0 && 'Every operator is switched off.',
    disabledByFailure > 0 && `${who(disabledByFailure)} was disabled because it kept failing.`,
    outOfBudget > 0 && `${who(outOfBudget)} has spent its daily token budget, which returns at midnight UTC.`,
    inOutage > 0 && `${who(inOutage)} is waiting for a model provider that does not answer.`,
    failing > 0 && `${who(failing)} failed in its last iteration.`,
  ].filter((reason) => reason !== false);
}

async function whyNoPage(db: Db): Promise<string[]> {
  const errors = await db.column<string | null>`
    select last_error from channels where enabled and 'alert' = any(types)`;
  const hasOwnRoute = await db.first`
    select from escalation_policies
    union all
    select from event_rules join server_actions on server_actions.id = any(action_ids)
    where event_rules.enabled and server_actions.enabled and action->>'type' = 'notify' limit 1`;
  return [
    !hasOwnRoute && !(await readSetting(db, pagingEnabled)) && `The setting ${pagingEnabled.name} is off.`,
    errors.length === 0 && 'No channel takes alerts, so they appear only in the inbox.',
    errors.length > 0 &&
      errors.every(Boolean) &&
      'The last notice failed on every channel that takes alerts.',
  ].filter((reason) => reason !== false);
}
