import { z } from 'zod';
import { loadActor } from '../../core/access/load-actor';
import { pluralize } from '../../core/common/text';
import { raiseEvent } from '../../core/estate/events';
import { loadReadScope } from '../../core/estate/read-scope';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { json } from '../../core/store/sql';
import { labelledExplanation } from '../loop/evidence';
import { defaultLimits } from '../loop/limits';
import type { Run } from '../loop/runs';
import { type Operator, updateOperator } from './operators';

const maxFailures = defineSetting({
  name: 'AIOperator.MaxConsecutiveFailures',
  description:
    "Failed iterations in a row that disable an operator. A provider's outage or refusal is not counted",
  schema: z.int().min(1).max(1000),
  default: 3,
});

interface Covered {
  cursor: string | null;
  newsIds: number[];
  fullLook: boolean;
}

/** Logs a finished iteration. Only a successful one changes what the operator remembers. */
export async function settleIteration(tx: Db, operator: Operator, run: Run): Promise<void> {
  const stopped = run.state === 'cancelled';
  const covered = await tx.first<Covered>`
    update executions set status = ${stopped ? 'skipped' : run.state}, explanation = ${run.explanation},
      reason = coalesce(${stopped ? 'stopped' : null}, reason), ended_at = ${run.endedAt}
    where run_id = ${run.id} returning cursor, news_ids, full_look`;

  const changes =
    run.state === 'completed' ? await afterSuccess(tx, run, covered) : await afterFailure(tx, operator, run);
  await updateOperator(tx, operator.id, {
    currentRunId: null,
    sight: await loadReadScope(tx, run.userId, run.id),
    lastExplanation: labelledExplanation(run),
    lastEndedAt: run.endedAt,
    asleepSince: run.endedAt,
    // Null means the shortest interval.
    chosenDelay: run.report?.nextRunSeconds ?? null,
    ...changes,
  });
}

async function afterSuccess(tx: Db, { report, endedAt }: Run, covered?: Covered): Promise<Partial<Operator>> {
  await tx.run`delete from operator_news where id = any(${covered?.newsIds ?? []})`;
  return {
    memento: report?.memento === undefined ? undefined : json(report.memento),
    currentFocus: report?.focus,
    watchList: report?.watchList,
    onlyIfChanged: report?.onlyIfChanged ?? false,
    cursor: covered?.cursor,
    lastFullLookAt: covered?.fullLook ? endedAt : undefined,
    consecutiveFailures: 0,
    inOutage: false,
  };
}

async function afterFailure(tx: Db, operator: Operator, run: Run): Promise<Partial<Operator>> {
  // A token limit below the default can only have come from the daily budget.
  const outOfBudget = run.failure === 'token-limit' && run.limits.tokens < (await defaultLimits(tx)).tokens;
  if (run.state === 'cancelled' || outOfBudget) return {};

  // The outage has its own alert, which covers all the work that it stops.
  if (run.failure === 'provider-outage') return { inOutage: true };

  const consecutiveFailures = operator.consecutiveFailures + 1;
  if (consecutiveFailures < (await readSetting(tx, maxFailures)))
    return { consecutiveFailures, inOutage: false };

  const title = `Operator ${operator.name} was disabled after ${pluralize(consecutiveFailures, 'failure')} in a row`;
  const details = { operatorId: operator.id, runId: run.id, failure: run.failure };
  await raiseEvent(tx, { name: 'SYS_AI_OPERATOR_FAILURE', severity: 'major', message: title, details });
  await postMessage(tx, {
    type: 'alert',
    title,
    body: `Run ${run.id} failed with ${run.failure}. Fix the cause, then enable it again.`,
    // If the owner is disabled, the admins are notified instead.
    to: (await loadActor(tx, operator.ownerId))
      ? { principalIds: [operator.ownerId] }
      : { right: 'administer' },
    shared: true,
    link: `/operators/${operator.id}`,
  });
  return { consecutiveFailures, enabled: false, disabledByFailure: true, inOutage: false };
}
