import type { RightsLimit } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { holdAlarm } from '../../core/estate/alarm-hold';
import { sql } from '../../core/store/sql';
import type { JobContext } from '../../engine/feature';
import type { Plan } from '../../temporal/names';
import { startStandingChange } from '../changes';
import { createPlaybookRun } from './approval';
import { endPlaybookRun, recordEndedChanges } from './endings';
import { lockPlaybook, type Playbook, type PlaybookRun } from './records';
import { decideStart, START_WITHIN_SECONDS, type StartDecision } from './rules';
import { suspendAndPage } from './states';

/** The end of a change wakes the workflow. This is for a change whose run was cancelled before that. */
const LOOK_AGAIN_MS = 5000;

export const PLAYBOOKS_DUE = sql`
  select playbook_id as id, min(case when playbook_runs.state = 'waiting' then playbook_runs.created_at else changes.ended_at end) as due
  from playbook_runs left join changes on changes.id = change_id
  where playbook_runs.ended_at is null group by playbook_id`;

/** Records the runs that have ended, and then decides about the waiting ones, oldest first. */
export async function advancePlaybook(context: JobContext, id: number): Promise<Plan> {
  const { db } = context;
  await recordEndedChanges(db, id);
  for (;;) {
    // If the change engine refuses the plan, the attempt is rolled back, and a second one records the refusal.
    const verdict = await takeNextRun(context, id).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return takeNextRun(context, id, {
        verdict: 'suspend',
        why: `Its plan cannot run any more. ${error.message}`,
      });
    });
    if (verdict === undefined || verdict === 'wait') break;
  }
  const isBusy =
    await db.first`select from playbook_runs where playbook_id = ${id} and ended_at is null limit 1`;
  return isBusy ? { kind: 'wait', waitMs: LOOK_AGAIN_MS } : { kind: 'end' };
}

/** The decision and its result are one transaction under the playbook's lock, so two workers cannot both use the last run. */
function takeNextRun(
  context: JobContext,
  id: number,
  refusal?: StartDecision,
): Promise<StartDecision['verdict'] | undefined> {
  return context.db.transaction(async (tx) => {
    const playbook = await lockPlaybook(tx, id);
    // A run that must wait for its node goes last, so that it does not delay other nodes.
    const run = await tx.first<PlaybookRun>`
      select * from playbook_runs where playbook_id = ${id} and ended_at is null and state = 'waiting'
      order by node_id in (select node_id from playbook_runs where playbook_id = ${id} and ended_at is null and state = 'running'), id
      limit 1`;
    if (!playbook || !run) return undefined;

    const decision = refusal ?? (await decideStart(tx, playbook, run));
    if ('why' in decision) {
      const where = await endPlaybookRun(tx, playbook, run, 'held-back', decision.why);
      if (decision.verdict === 'suspend')
        await suspendAndPage(tx, playbook, `${decision.why}\n\n${where}`, run.nodeId);
    } else if (decision.verdict === 'start') {
      if (run.watchOnly)
        await endPlaybookRun(
          tx,
          playbook,
          run,
          'would-run',
          'It would have run its pre-checks, and then its commands.',
        );
      else await startRun({ ...context, db: tx }, playbook, run);
    }
    return decision.verdict;
  });
}

/** Like any change, it runs with the rights of the person who asked for its approval. */
async function startRun(
  context: JobContext,
  { id, plan, approvalId }: Playbook,
  run: PlaybookRun,
): Promise<void> {
  const { db: tx } = context;
  const request = await tx.one<{ approvalId: number; userId: number; narrowedTo: RightsLimit }>`
    select approvals.id as approval_id, user_id, narrowed_to
    from approvals join calls on calls.id = call_id join runs on runs.id = calls.run_id where approvals.id = ${approvalId}`;
  const actor = requireFound(
    await loadActor(tx, request.userId, request.narrowedTo),
    'The account that submitted it',
  );

  const runId = await createPlaybookRun(tx, actor, id, `Alarm ${run.alarmId} has triggered playbook ${id}.`);
  await tx.run`update runs set alarm_ids = ${[run.alarmId]} where id = ${runId}`;
  const changeId = await startStandingChange(
    { ...context, actor },
    { plan, nodeId: run.nodeId, approvalId: request.approvalId, runId },
  );
  await tx.run`
    update playbook_runs set state = 'running', started_at = clock_timestamp(), run_id = ${runId}, change_id = ${changeId} where id = ${run.id}`;
  await holdAlarm(tx, run.alarmId, START_WITHIN_SECONDS);
}
