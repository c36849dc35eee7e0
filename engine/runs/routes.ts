import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { byId, id } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineOperation, defineStream } from '../gate/operation';
import { compareRuns, comparison } from '../loop/compare';
import { cancelRun } from '../loop/ending';
import { followRun } from '../loop/follow';
import {
  callOutput,
  getCallOutput,
  getRun,
  listRuns,
  listSteps,
  mayCancelRun,
  runDetail,
  runFilter,
  runSummary,
} from '../loop/run-views';
import { runVisibleTo } from '../loop/sharing';
import { replayInput, replayRun } from './replay';

export const operations = [
  defineOperation({
    name: 'list-runs',
    description: 'Runs, newest first',
    route: { method: 'GET', path: '/v1/runs' },
    right: 'signed-in',
    input: runFilter,
    output: pageOf(runSummary),
    handler: ({ db, actor }, filter) => listRuns(db, actor, filter),
  }),
  defineOperation({
    name: 'count-active-runs',
    description: 'How many of the runs that you can see have not ended, by state',
    route: { method: 'GET', path: '/v1/runs/active' },
    right: 'signed-in',
    input: z.object({}),
    output: z.object({ running: z.int(), waiting: z.int(), queued: z.int() }),
    handler: ({ db, actor }) => db.one<{ running: number; waiting: number; queued: number }>`
      select count(*) filter (where state = 'running') as running, count(*) filter (where state = 'waiting') as waiting,
        count(*) filter (where state = 'queued') as queued
      from runs where ended_at is null and ${runVisibleTo(actor)}`,
  }),
  defineOperation({
    name: 'get-run',
    description: 'A run with its transcript',
    route: { method: 'GET', path: '/v1/runs/:id' },
    right: 'signed-in',
    input: byId,
    output: runDetail.extend({ mayCancel: z.boolean() }),
    handler: async ({ db, actor }, { id }) => ({
      ...(await getRun(db, actor, id)),
      mayCancel: await mayCancelRun(db, actor, id),
      steps: await listSteps(db, id),
    }),
  }),
  defineOperation({
    name: 'cancel-run',
    description:
      'Stop a run, with its model call or command. A repeating task still runs at its next scheduled time',
    route: { method: 'POST', path: '/v1/runs/:id/cancel' },
    right: 'signed-in',
    input: byId,
    output: runSummary,
    async handler({ db, actor }, { id }) {
      const { state } = await getRun(db, actor, id);
      if (!(await mayCancelRun(db, actor, id)))
        throw new Refusal('forbidden', `Only its owner, an approver or an admin can cancel run ${id}`);
      if (!(await cancelRun(db, id, `Cancelled by ${actor.name}.`))) {
        throw new Refusal('conflict', `Run ${id} is already ${state}`);
      }
      return getRun(db, actor, id);
    },
  }),
  defineOperation({
    name: 'replay-run',
    description: 'Resume a failed iteration at the step that failed, or rerun any iteration as a dry run',
    route: { method: 'POST', path: '/v1/runs/:id/replay', status: 201 },
    right: 'use-assistant',
    input: replayInput,
    output: runSummary,
    handler: async (context, input) => getRun(context.db, context.actor, await replayRun(context, input)),
  }),
  defineOperation({
    name: 'compare-runs',
    description: 'Two runs side by side, call by call',
    route: { method: 'GET', path: '/v1/runs/:id/compare' },
    right: 'signed-in',
    input: byId.extend({
      with: id.optional().describe('The run to compare with. By default, the run that this run replays'),
    }),
    output: comparison,
    handler: ({ db, actor }, input) => compareRuns(db, actor, input.id, input.with),
  }),
  defineOperation({
    name: 'get-call',
    description: "A call's whole output, of which the model may have seen only a part",
    route: { method: 'GET', path: '/v1/calls/:id' },
    right: 'signed-in',
    input: byId,
    output: callOutput,
    handler: ({ db, actor }, { id }) => getCallOutput(db, actor, id),
  }),
];

export const streams = [
  defineStream({
    name: 'follow-run',
    description: 'Stream the past and new activity of a run, as `step`, `text`, `state` and `end` events',
    path: '/v1/runs/:id/events',
    right: 'signed-in',
    input: byId.extend({ after: z.int().min(0).max(1_000_000).optional().describe('Start at this step') }),
    events: (context, { id, after }) => followRun(context, id, after),
  }),
];
