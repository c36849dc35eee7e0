import { shorten } from '../../core/common/text';
import { holdAlarm } from '../../core/estate/alarm-hold';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { cancelRun } from '../../engine/loop/ending';
import { type Change, updateChange } from '../changes';
import { CLEAR_WITHIN_SECONDS, handOver, noteOnAlarm } from './alarms';
import { lockPlaybook, nameOf, type Playbook, type PlaybookRun } from './records';
import { suspendAndPage } from './states';

type Ended = Exclude<PlaybookRun['state'], 'waiting' | 'running'>;

interface Result extends PlaybookRun {
  changeState: Change['state'] | null;
  report: string;
  sent: boolean;
}

/** Records the result of each run whose change has ended. A run that sent something and did not succeed suspends the playbook. */
export async function recordEndedChanges(db: Db, playbookId: number): Promise<void> {
  for (let found = true; found; ) {
    found = await db.transaction(async (tx) => {
      const playbook = await lockPlaybook(tx, playbookId);
      const result = await tx.first<Result>`
        select playbook_runs.*, changes.state as change_state,
          exists (select from ledger where call_id = changes.call_id) as sent,
          concat_ws(' ', coalesce(problem, stop_reason), note) as report
        from playbook_runs left join changes on changes.id = playbook_runs.change_id
        left join change_nodes on change_nodes.change_id = changes.id
        where playbook_id = ${playbookId} and playbook_runs.ended_at is null and playbook_runs.state = 'running'
          and changes.state is distinct from 'running'
        order by playbook_runs.id limit 1`;
      if (playbook && result) await recordResult(tx, playbook, result);
      return result !== undefined;
    });
  }
}

async function recordResult(tx: Db, playbook: Playbook, run: Result): Promise<void> {
  const { changeState, changeId, report, sent } = run;
  if (changeState === 'completed') {
    const where = await endPlaybookRun(
      tx,
      playbook,
      run,
      'fixed',
      `The post-checks passed. ${report}`.trim(),
    );
    await postMessage(tx, {
      type: 'informational',
      title: shorten(`${nameOf(playbook)} has fixed an alarm`, 255),
      body: `${where}\n\nChange ${changeId} ran, and its post-checks passed.`,
      to: { principalIds: [playbook.authorId], right: 'approve' },
      objectIds: await tx.column<number>`select id from objects where id = ${run.nodeId}`,
      link: `/changes/${changeId}`,
    });
  } else if (changeState === 'draft' || changeState === null) {
    // Only a restore makes a playbook's change a draft again.
    const stopReason = 'Nocturne was restored from a backup, and has no record of how this run ended.';
    if (changeId) await updateChange(tx, changeId, { state: 'cancelled', stopReason, endedAt: new Date() });
    if (run.runId) await cancelRun(tx, run.runId, stopReason);
    await endPlaybookRun(tx, playbook, run, 'failed', stopReason);
  } else if (sent) {
    const where = await endPlaybookRun(tx, playbook, run, 'failed', report);
    await suspendAndPage(
      tx,
      playbook,
      `Change ${changeId} did not fix the fault. ${report}\n\n${where}`,
      run.nodeId,
    );
  } else {
    await endPlaybookRun(tx, playbook, run, 'not-sent', report);
  }
}

/** Ends a run, and hands its alarm over unless it was fixed. Returns a sentence that names the alarm, for a message. */
export async function endPlaybookRun(
  tx: Db,
  playbook: Playbook,
  run: PlaybookRun,
  state: Ended,
  reason: string,
): Promise<string> {
  await tx.run`update playbook_runs set state = ${state}, reason = ${reason}, ended_at = clock_timestamp() where id = ${run.id}`;
  if (state === 'fixed') {
    await holdAlarm(tx, run.alarmId, CLEAR_WITHIN_SECONDS);
    await noteOnAlarm(tx, run, `Playbook ${playbook.id} ran change ${run.changeId}. ${reason}`);
  } else {
    await handOver(
      tx,
      run,
      `Playbook ${playbook.id} ${state === 'failed' ? 'failed' : 'sent nothing'}. ${reason}`,
    );
  }
  const [alarm] = await tx.column<string>`
    select format('Alarm %s on %s: %s', alarms.id, name, message) from alarms join objects on objects.id = object_id
    where alarms.id = ${run.alarmId} and object_id = ${run.nodeId}`;
  return alarm ?? `Alarm ${run.alarmId}`;
}
