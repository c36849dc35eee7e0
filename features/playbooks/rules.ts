import { SYSTEM_ACTOR } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { MONITORED } from '../../core/estate/monitored';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { loadApproval } from '../../engine/gate/approvals';
import { restrictionsOn } from '../../engine/gate/change-policy';
import { isApprovalStillValid } from '../../engine/gate/decisions';
import { killSwitch } from '../../engine/operators/operators';
import { resolveFleet } from '../changes';
import type { Playbook, PlaybookRun } from './records';
import { renderPlaybook } from './render';

/** Every rule about whether a playbook may act is in this file. These functions only read. */

/** An alarm that is older than this says too little about the node's state now. */
export const START_WITHIN_SECONDS = 600;

const KILLED = `The kill switch (${killSwitch.name}) has stopped all playbooks.`;

/** A condition on `playbook_runs`: it counts towards the limits. A run that ended with nothing sent does not. */
export const COUNTED = sql`(playbook_runs.state = 'running'
  or (playbook_runs.state in ('fixed', 'failed', 'would-run') and ended_at > now() - interval '24 hours'))`;

export type StartDecision =
  | { verdict: 'start' | 'wait' }
  /** `hold-back` gives up this alarm. `suspend` also ends the playbook's approval, and pages. */
  | { verdict: 'hold-back' | 'suspend'; why: string };

/** Decides whether a run may start. The caller holds the playbook's lock until it has stored the decision. */
export async function decideStart(tx: Db, playbook: Playbook, run: PlaybookRun): Promise<StartDecision> {
  if (playbook.state !== (run.watchOnly ? 'watching' : 'active'))
    return { verdict: 'hold-back', why: 'The playbook is no longer active.' };
  const lapse = !run.watchOnly && (await whyApprovalEnded(tx, playbook));
  if (lapse) return { verdict: 'suspend', why: lapse };
  const obstacle = await whyHeldBack(tx, run);
  if (obstacle) return { verdict: 'hold-back', why: obstacle };

  const used = await tx.one<{
    today: number;
    running: number;
    runningHere: number;
    coolingHere: number;
    failing: number;
  }>`
    select count(*) as today, count(*) filter (where state = 'running') as running,
      count(*) filter (where node_id = ${run.nodeId} and state = 'running') as running_here,
      count(*) filter (where node_id = ${run.nodeId}
        and ended_at > clock_timestamp() - make_interval(secs => ${playbook.cooldownSeconds})) as cooling_here,
      count(*) filter (where state = 'running' and (select stop_reason from changes where id = change_id) is not null) as failing
    from playbook_runs
    where playbook_id = ${playbook.id} and watch_only = ${run.watchOnly} and ${COUNTED}`;

  // A run that is failing may be about to suspend the playbook.
  if (used.running >= playbook.maxNodesAtOnce || used.runningHere > 0 || used.failing > 0)
    return { verdict: 'wait' };
  if (used.today >= playbook.maxRunsPerDay) {
    if (used.running > 0) return { verdict: 'wait' };
    const why = `It has reached its limit of ${pluralize(playbook.maxRunsPerDay, 'run')} in 24 hours. The fault keeps coming back, so someone must find its cause.`;
    return { verdict: run.watchOnly ? 'hold-back' : 'suspend', why };
  }
  if (used.coolingHere > 0) {
    const why = `It ran on this node less than ${pluralize(playbook.cooldownSeconds, 'second')} ago.`;
    return { verdict: 'hold-back', why };
  }
  return { verdict: 'start' };
}

/**
 * The gate calls this in the transaction that claims each write, after it has checked rights, the command policy,
 * freezes, the approvers and the node's identity. A run that has sent something may finish although its alarm has
 * cleared or its playbook was suspended, because stopping it would roll back a fix that may have worked.
 */
export async function whyWriteIsRefused(
  db: Db,
  call: { runId: number; sent: boolean; standingApprovalId: number | null },
): Promise<string | undefined> {
  const run =
    await db.first<PlaybookRun>`select * from playbook_runs where run_id = ${call.runId} and state = 'running'`;
  if (!run) return 'No playbook is running this change.';
  if (call.sent) return (await readSetting(db, killSwitch)) ? undefined : KILLED;

  const playbook = await db.one<Playbook>`select * from playbooks where id = ${run.playbookId}`;
  if (playbook.state !== 'active' || playbook.approvalId !== call.standingApprovalId)
    return 'The playbook was suspended or edited after this run had started.';
  return (await whyApprovalEnded(db, playbook)) ?? whyHeldBack(db, run);
}

/** Says why an active playbook needs a new approval, if it does. */
export async function whyApprovalEnded(db: Db, playbook: Playbook): Promise<string | undefined> {
  if (playbook.expiresAt <= new Date()) return `It expired at ${playbook.expiresAt.toISOString()}.`;
  const approval = playbook.approvalId === null ? undefined : await loadApproval(db, playbook.approvalId);
  if (approval?.state !== 'approved')
    return `Its approval was withdrawn. ${approval?.decisionReason ?? ''}`.trim();
  if (!(await isApprovalStillValid(db, approval)))
    return 'Its approver can no longer approve changes to all of its nodes, or the change policy now asks for more.';

  // A new version of Nocturne may carry out the same plan with other commands.
  const targets = approval.targets.flatMap(({ platform, ...target }) =>
    platform ? { ...target, platform } : [],
  );
  // A secret may have a new value, and a node that a check names may be gone.
  const fleet = await resolveFleet(db, SYSTEM_ACTOR, [], playbook.plan).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
  if (!fleet || renderPlaybook(playbook, { ...fleet, targets }) !== approval.command)
    return 'What it would send is no longer what was approved.';
  return undefined;
}

/** Says why nothing may be sent for this alarm now, although the playbook itself is in order. */
async function whyHeldBack(db: Db, { alarmId, nodeId }: PlaybookRun): Promise<string | undefined> {
  if (!(await readSetting(db, killSwitch))) return KILLED;
  const alarm = await db.first<{
    name: string;
    state: string;
    quiet: boolean;
    old: boolean;
    unsure: boolean;
  }>`
    select objects.name, state, silenced or not ${MONITORED} as quiet,
      alarms.created_at < now() - make_interval(secs => ${START_WITHIN_SECONDS}) as old,
      exists (select from ledger where node_id = ${nodeId} and ledger.state = 'unknown') as unsure
    from alarms join objects on objects.id = object_id where alarms.id = ${alarmId} and object_id = ${nodeId}`;
  if (!alarm) return 'The alarm or its node is gone.';
  if (alarm.state !== 'outstanding') return `The alarm is already ${alarm.state}.`;
  if (alarm.quiet) return `${alarm.name} is in maintenance or unmanaged, or the alarm is silenced.`;
  if (alarm.old) return `It could not begin within ${START_WITHIN_SECONDS / 60} minutes of the alarm.`;
  if (alarm.unsure) return `Nobody knows yet whether an earlier write to ${alarm.name} took effect.`;

  const { barred, override } = await restrictionsOn(db, [{ id: nodeId, name: alarm.name, endpoint: 'any' }]);
  return (
    barred ?? (override && `An emergency override is in force on ${alarm.name}, so a person must decide.`)
  );
}
