import { Pattern } from '../../core/common/pattern';
import { shorten } from '../../core/common/text';
import { holdAlarm } from '../../core/estate/alarm-hold';
import { ALARM_EVENTS, ALARMS_TOPIC, lockAlarms } from '../../core/estate/alarms';
import { MAX_MESSAGE_LENGTH, type NewEvent, raiseEvents } from '../../core/estate/events';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import type { PlaybookRun } from './records';
import { START_WITHIN_SECONDS } from './rules';

/** The time that a monitor gets to clear an alarm after a fix has passed its post-checks. */
export const CLEAR_WITHIN_SECONDS = 300;

interface Candidate {
  playbookId: number;
  alarmPattern: string;
  watchOnly: boolean;
  alarms: { id: number; nodeId: number; message: string }[];
}

/**
 * Queues a run for each new alarm that a playbook matches. The alarm's text is only matched: nothing but its id and
 * its node's id goes further. If two playbooks match, the older one gets the alarm.
 */
export async function queueRuns(db: Db): Promise<void> {
  const candidates = await db.all<Candidate>`
    select playbooks.id as playbook_id, alarm_pattern, playbooks.state = 'watching' as watch_only,
      json_agg(json_build_object('id', alarms.id, 'nodeId', object_id, 'message', message) order by alarms.id) as alarms
    from playbooks join alarms on object_id = any(node_ids) and active and source = any(alarm_sources)
    where playbooks.state in ('active', 'watching') and expires_at > now()
      and alarms.created_at >= greatest(since, now() - make_interval(secs => ${START_WITHIN_SECONDS}))
      and not exists (select from playbook_runs where alarm_id = alarms.id
        and (playbook_id = playbooks.id or (not watch_only and playbooks.state = 'active')))
    group by playbooks.id order by playbooks.id`;

  for (const { playbookId, alarmPattern, watchOnly, alarms } of candidates) {
    const pattern = new Pattern(alarmPattern);
    const matching = alarms.filter(({ message }) =>
      pattern.searchIn(message, (found) => found.test(message)),
    );
    if (matching.length === 0) continue;
    await db.transaction(async (tx) => {
      await lockAlarms(tx);
      const queued = await tx.column<number>`
        insert into playbook_runs (playbook_id, alarm_id, node_id, watch_only, holds_alarm)
        select ${playbookId}, unnest(${matching.map(({ id }) => id)}::integer[]),
          unnest(${matching.map(({ nodeId }) => nodeId)}::integer[]), ${watchOnly}, ${!watchOnly}
        on conflict do nothing returning alarm_id`;
      if (!watchOnly) for (const alarmId of queued) await holdAlarm(tx, alarmId, START_WITHIN_SECONDS);
      if (queued.length > 0) await wake(tx, 'playbook', playbookId);
    });
  }
}

/** Leaves a note on the alarm, for the people and operators who look at it next. */
export async function noteOnAlarm(tx: Db, { alarmId }: PlaybookRun, text: string): Promise<void> {
  await tx.run`
    insert into alarm_comments (alarm_id, text)
    select id, ${shorten(text, MAX_MESSAGE_LENGTH)} from alarms where id = ${alarmId}`;
}

/** Gives the alarm back. If it is still active, operators, triage and paging treat it as new. */
export async function handOver(tx: Db, run: PlaybookRun, why: string): Promise<void> {
  await lockAlarms(tx);
  if (!(await tx.run`update playbook_runs set holds_alarm = false where id = ${run.id} and holds_alarm`))
    return;
  await holdAlarm(tx, run.alarmId, 0);
  const events = await tx.all<NewEvent>`
    select ${ALARM_EVENTS.handedOver}::text as name, severity, object_id, id as alarm_id, message
    from alarms where id = ${run.alarmId} and active`;
  if (events.length === 0) return;
  await noteOnAlarm(tx, run, why);
  await raiseEvents(tx, events);
  await publish(tx, ALARMS_TOPIC);
}

/** A fix can pass its post-checks and still not cure what the monitor sees. */
export async function handOverUncleared(db: Db): Promise<void> {
  const runs = await db.all<PlaybookRun>`
    select * from playbook_runs where holds_alarm and ended_at < now() - make_interval(secs => ${CLEAR_WITHIN_SECONDS})`;
  for (const run of runs) {
    const why = `The fix of playbook ${run.playbookId} passed its post-checks, but this alarm has not cleared.`;
    await db.transaction((tx) => handOver(tx, run, why));
  }
}
