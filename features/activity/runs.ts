import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { canReadScope } from '../../core/estate/read-scope';
import { newestFirst, toPage } from '../../core/store/page';
import { inPeriod, period } from '../../core/store/period';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { defineFunction } from '../../engine/gate/operation';
import { listSteps, type RunSummary, runFilter, selectRuns } from '../../engine/loop/run-views';
import { runVisibleTo } from '../../engine/loop/sharing';
import { activityRead, LIMIT } from './common';

const CALLS_SHOWN = 40;

/** Text read here goes into another run's transcript, which is protected only by what its user can see today. */
export function quotable(actor: Actor): Sql {
  return canReadScope(actor, sql`runs.sight`);
}

/** Approvers may also read that transcript, so no run can read a chat, not even an admin's run. */
export function readable(actor: Actor): Sql {
  return allOf(sql`runs.kind in ('task', 'operator')`, runVisibleTo(actor), quotable(actor));
}

/** It gives no counts, because those would tell of runs that the user may not see. */
function leftOut(actor: Actor): string {
  const always = 'Chats, calls over MCP and delegated runs are never listed.';
  if (hasRight(actor, 'administer')) return always;
  return `${always} Nor are runs that ${actor.name} may not read, or that could quote nodes hidden from ${actor.name}.`;
}

function summariseRun(run: RunSummary, length: number): object {
  const { id, kind, subjectId, user, state, failure, assessment, createdAt, endedAt } = run;
  const explanation = run.explanation && shorten(run.explanation, length);
  const dryRun = run.dryRun || undefined;
  return { id, kind, subjectId, user, state, failure, dryRun, assessment, explanation, createdAt, endedAt };
}

export const findRuns = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'find-runs',
  personal: true,
  description: "List tasks' and operators' runs with their conclusions, newest first.",
  input: runFilter.pick({ state: true, after: true }).extend({
    kind: z.enum(['task', 'operator']).optional(),
    subjectId: runFilter.shape.subjectId.describe("The task's or operator's id"),
    ...period,
  }),
  async handler({ db, actor }, { kind, subjectId, state, after, ...times }) {
    const page = { after, limit: LIMIT };
    const condition = allOf(
      kind && sql`runs.kind = ${kind}`,
      subjectId && sql`subject_id = ${subjectId}`,
      state && sql`state = ${state}`,
      inPeriod(times, sql`runs.created_at`),
    );
    const shown = allOf(readable(actor), sql`runs.parent_id is null`);
    const rows = await selectRuns(db, sql`${condition} and ${shown} ${newestFirst(sql`runs.id`, page)}`);
    const { items, next } = toPage(rows, page);
    return { items: items.map((run) => summariseRun(run, 200)), next, leftOut: leftOut(actor) };
  },
});

export const getRunDetails = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'get-run-details',
  personal: true,
  description: "A task's or operator's run: what it was asked, its latest calls, and its conclusion.",
  input: byId,
  async handler({ db, actor }, { id }) {
    const [row] = await selectRuns(db, sql`runs.id = ${id} and ${readable(actor)}`);
    const run = requireFound(row, `Run ${id} of a task or an operator`);
    const steps = await listSteps(db, id);
    const calls = steps.flatMap((step) => step.calls);
    return {
      ...summariseRun(run, 3000),
      suspect: run.suspect,
      prompt: shorten(steps[0]?.text ?? '', 1000),
      callCount: calls.length,
      calls: calls.slice(-CALLS_SHOWN).map(({ name, arguments: input, status, result, childRunId }) => ({
        call: shorten(`${name} ${JSON.stringify(input)}`, 200),
        status,
        result: result && shorten(result, 300),
        childRunId: childRunId ?? undefined,
      })),
    };
  },
});
